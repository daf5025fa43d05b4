import { dirname, resolve } from "node:path";
import { type Document, isSeq, LineCounter } from "yaml";
import { type ProxyConfig, ProxySchema, type SecretBackend } from "../../schemas/proxy.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import type { PolicyConfig } from "../policies/config.ts";
import { reorderEntries } from "../policies/order-yaml.ts";
import { type Move, orderPolicies } from "../policies/order.ts";
import { Conformer } from "./conform.ts";
import { aliasResolver, MAX_ALIASES, parseConfig, YAML_LAYOUT } from "./document.ts";
import { ConfigError, type Problem, Problems } from "./problems.ts";
import { literalCredentials } from "./redact.ts";
import { References } from "./references.ts";
import { checkRules } from "./rules.ts";
import { type Config, ConfigSchema } from "./schema.ts";
import { settleTls } from "./tls.ts";
import { digestOf } from "./versions.ts";

export interface LoadedConfig {
  config: Config;
  /** The text to save: as given, unless policies were moved. References stay unresolved. */
  text: string;
  /** The digest of the text as given. */
  written: string;
  moved: (Move & { origin: string })[];
  warnings: Problem[];
  /** The warnings that `sluice check` fails on. */
  brokenReferences: Problem[];
}

export interface LoadOptions {
  environment?: Record<string, string | undefined>;
  /** The `proxy` section that the process started with. It stays in force, so the rest is judged against it too. */
  running?: ProxyConfig;
  /** In a fleet, this host's `proxy` section as its file has it. It takes the place of any in the text. */
  localProxy?: JsonObject;
  /** Anchors relative paths when the text is named by something other than its file. */
  directory?: string;
}

const SYNTAX_REMEDIES: Record<string, string> = {
  TAB_AS_INDENT: "indent with spaces",
  DUPLICATE_KEY: "write each key once",
  MULTIPLE_DOCS: "remove the `---` line",
};

/** Throws a ConfigError with every problem. `file` names the text in messages and anchors its relative paths. */
export function loadConfig(
  text: string,
  file: string,
  { environment = process.env, running, localProxy, directory = dirname(resolve(file)) }: LoadOptions = {},
): LoadedConfig {
  const lines = new LineCounter();
  const document = parseConfig(text, lines);
  const source = readDocument(document, text, file, lines);
  const problems = new Problems(file, document, lines);
  if (localProxy) {
    if (source.proxy !== undefined && !Bun.deepEquals(source.proxy, localProxy))
      problems.at("proxy").warning([], "is ignored, since each host of a fleet has its own", "edit the host's file");
    source.proxy = localProxy;
  }
  const references = new References(problems.at(), environment);
  const conformer = new Conformer(problems.at(), references, () => problems.recover());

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
  settleTls(config.proxy, directory, problems, running !== undefined);
  checkRules(config, problems);
  if (running && problems.errors.length === 0 && !Bun.deepEquals(config.proxy, running)) {
    problems.warnings.length = problems.brokenReferences.length = 0;
    problems.at("proxy").warning([], "has changed, and the running settings stay in force", "restart to apply it");
    config.proxy = running;
    checkRules(config, problems);
  }
  if (config.proxy?.redis) {
    const remedy = "write ${NAME} or secret://backend/name, with no fallback, and give each host the value";
    for (const path of literalCredentials(document))
      problems.at().error(path, "holds a literal credential, which a fleet would write to Redis", remedy);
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
    written: digestOf(text),
    moved,
    warnings: [...brokenReferences, ...warnings],
    brokenReferences,
  };
}

/** The `proxy` section as written. The rest of the text need only be YAML. */
export function proxySection(text: string, file: string): JsonObject {
  const lines = new LineCounter();
  const { proxy } = readDocument(parseConfig(text, lines), text, file, lines);
  return isObject(proxy) ? proxy : {};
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
  // The parser takes it for text, so a comment would swallow the lines after it.
  const loneReturn = text.search(/\r(?![\r\n]|$)/);
  if (loneReturn >= 0) {
    const { line } = lines.linePos(loneReturn);
    throw new ConfigError([problem(line || 1, "ends a line with CR alone", "save the file with LF or CRLF line ends")]);
  }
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
  const follow = aliasResolver(document);
  return Object.entries(config.origins).flatMap(([origin, { action }]) => {
    const { order, moved } = orderPolicies(action.policies);
    if (moved.length === 0) return [];
    action.policies = order.map((from) => action.policies[from] as PolicyConfig);
    const node = document.getIn(["origins", origin, "action", "policies"]);
    const list = follow(node);
    if (isSeq(list) && !reordered.has(list)) {
      reorderEntries(list, order, document);
      reordered.add(list);
    }
    return moved.map((move) => ({ origin, ...move }));
  });
}
