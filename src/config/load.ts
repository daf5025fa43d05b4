import { dirname, resolve } from "node:path";
import { type Document, isAlias, isSeq, LineCounter, parseDocument } from "yaml";
import { type ProxyConfig, ProxySchema, type SecretBackend } from "../../schemas/proxy.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import type { PolicyConfig } from "../policies/config.ts";
import { type Move, orderPolicies } from "../policies/order.ts";
import { Conformer } from "./conform.ts";
import { ConfigError, type Problem, Problems } from "./problems.ts";
import { References } from "./references.ts";
import { checkRules } from "./rules.ts";
import { type Config, ConfigSchema } from "./schema.ts";

export interface LoadedConfig {
  config: Config;
  /** The text to save: as given, unless policies were moved. References stay unresolved. */
  text: string;
  moved: (Move & { origin: string })[];
  warnings: Problem[];
  /** The warnings that `sluice check` fails on. */
  brokenReferences: Problem[];
}

export interface LoadOptions {
  environment?: Record<string, string | undefined>;
  /** The `proxy` section that the process started with. It stays in force, so the rest is judged against it too. */
  running?: ProxyConfig;
}

export const MAX_ALIASES = 100_000;
export const YAML_LAYOUT = { lineWidth: 0 } as const;

const SYNTAX_REMEDIES: Record<string, string> = {
  TAB_AS_INDENT: "indent with spaces",
  DUPLICATE_KEY: "write each key once",
  MULTIPLE_DOCS: "remove the `---` line",
};

export function parseConfig(text: string, lineCounter?: LineCounter): Document {
  return parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: "error" });
}

/** Throws a ConfigError with every problem. `file` names the text in messages and anchors its relative paths. */
export function loadConfig(
  text: string,
  file: string,
  { environment = process.env, running }: LoadOptions = {},
): LoadedConfig {
  const lines = new LineCounter();
  const document = parseConfig(text, lines);
  const source = readDocument(document, text, file, lines);
  const problems = new Problems(file, document, lines);
  const references = new References(problems.at(), environment);
  const conformer = new Conformer(problems.at(), references, () => problems.recover());
  const directory = dirname(resolve(file));

  // Secret backends come first, since the rest refers to them.
  const { secrets, ...proxy } = isObject(source.proxy) ? source.proxy : {};
  const secretsPath = ["proxy", "secrets"];
  const declared = conformer.conform(ProxySchema.properties.secrets, secrets ?? {}, secretsPath);
  for (const [index, backend] of ((declared as { backends?: SecretBackend[] })?.backends ?? []).entries()) {
    const path = [...secretsPath, "backends", index];
    if (problems.isSound(...path)) references.addBackend(backend, path, directory);
  }
  const config = conformer.conform(ConfigSchema, isObject(source.proxy) ? { ...source, proxy } : source, []) as Config;
  config.environment = references.templateEnvironment;
  if (config.proxy?.data_dir) config.proxy.data_dir = resolve(directory, config.proxy.data_dir);
  checkRules(config, problems);
  if (running && problems.errors.length === 0 && !Bun.deepEquals(config.proxy, running)) {
    problems.warnings.length = problems.brokenReferences.length = 0;
    problems.at("proxy").warning([], "has changed, and the running settings stay in force", "restart to apply it");
    config.proxy = running;
    checkRules(config, problems);
  }
  if (problems.errors.length > 0) {
    const all = [...problems.errors, ...problems.brokenReferences];
    throw new ConfigError(all.sort((left, right) => left.line - right.line));
  }

  const moved = putPoliciesInOrder(config, document);
  const { warnings, brokenReferences } = problems;
  return {
    config,
    text: moved.length > 0 ? document.toString(YAML_LAYOUT) : text,
    moved,
    warnings: [...brokenReferences, ...warnings],
    brokenReferences,
  };
}

export async function readConfigFile(file: string): Promise<string> {
  try {
    return await Bun.file(file).text();
  } catch (error) {
    const message = `cannot be read (${(error as { code?: string }).code})`;
    throw new ConfigError([
      { file, line: 1, key: "", path: [], message, remedy: "check the path, or run `sluice init`" },
    ]);
  }
}

function readDocument(document: Document, text: string, file: string, lines: LineCounter): JsonObject {
  const problem = (line: number, message: string, remedy: string): Problem => ({
    file,
    line,
    key: "",
    path: [],
    message,
    remedy,
  });
  if (text.includes("\0")) throw new ConfigError([problem(1, "is not UTF-8 text", "save the file as UTF-8")]);
  const remedy = text.includes("\u00A0")
    ? "replace the file's no-break spaces with plain ones"
    : "check the indentation, and quote values that hold ${…}, a colon or a #";
  // The parser's own messages can quote the line, and so a secret.
  const errors = document.errors.map(({ code, pos }) =>
    problem(
      lines.linePos(pos[0]).line,
      `is not valid YAML (${code.toLowerCase().replaceAll("_", " ")})`,
      SYNTAX_REMEDIES[code] ?? remedy,
    ),
  );
  const firstOfEachLine = errors.filter(({ line }, index) => line !== errors[index - 1]?.line);
  if (errors.length > 0) throw new ConfigError(firstOfEachLine);
  let source: unknown;
  try {
    source = document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch {
    throw new ConfigError([
      problem(1, "has an alias with no anchor, or too many aliases", "quote values that start with *"),
    ]);
  }
  if (!isObject(source)) throw new ConfigError([problem(1, "is not a map of settings", "start from `sluice init`")]);
  return source;
}

function putPoliciesInOrder(config: Config, document: Document): LoadedConfig["moved"] {
  const reordered = new Set<unknown>();
  return Object.entries(config.origins).flatMap(([origin, { action }]) => {
    const { order, moved } = orderPolicies(action.policies);
    if (moved.length === 0) return [];
    action.policies = order.map((from) => action.policies[from] as PolicyConfig);
    const node = document.getIn(["origins", origin, "action", "policies"]);
    const list = isAlias(node) ? node.resolve(document) : node;
    if (isSeq(list) && !reordered.has(list)) {
      // The parser hangs the comment above the first entry on the list.
      const [first] = list.items as { commentBefore?: string | null }[];
      if (first && list.commentBefore) [first.commentBefore, list.commentBefore] = [list.commentBefore, null];
      list.items = order.map((from) => list.items[from]);
      reordered.add(list);
    }
    return moved.map((move) => ({ origin, ...move }));
  });
}
