import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { TSchema } from "@sinclair/typebox";
import type { SecretBackend } from "../../schemas/proxy.ts";
import type { ConfigPath, Findings } from "../core/deployment.ts";
import { isObject, parseOrUndefined } from "../core/json.ts";
import { ENV_REFERENCE, environmentValue, hasUnknownVariable } from "../core/template.ts";
import { parseYaml } from "./document.ts";

/** Stands for a secret in the text that the admin API shows. */
export const REDACTED = "[redacted]";

const SECRET_REFERENCE = /^secret:\/\/([^/]+)\/(.+)$/;
// Forms that other gateways resolve. Sent as a key, one would fail far from its cause.
const FOREIGN_REFERENCE = /^(secret|env|file|vault|localsecret|secretfile|awssm|gcpsm|azurekv|k8ssecret):/;
const KNOWN_VARIABLES =
  "use #{project}, #{model}, #{request_id}, #{key_name}, #{var.NAME} or #{header.NAME} (no credential header)";

const CREDENTIAL_NAME = /(api[_-]?key|token|secret|password)$/i;

/** By its schema, or by the name that the operator gave a template, as in a webhook's `extra`. */
export function isCredential(schema: TSchema | undefined, path: ConfigPath, text: string): boolean {
  if (schema?.["x-credential"]) return true;
  return schema?.["x-template"] === true && CREDENTIAL_NAME.test(String(path.at(-1))) && !text.includes("#{");
}

/** Resolves `${VAR}` and `secret://backend/name` in parsed values, so that no value can change the file's structure. */
export class References {
  /** What templates need of the environment. */
  readonly templateEnvironment: Record<string, string> = {};
  readonly #backends = new Map<string, Record<string, unknown> | undefined>();

  constructor(
    private readonly findings: Findings,
    private readonly environment: Record<string, string | undefined>,
  ) {}

  addBackend(backend: SecretBackend, path: ConfigPath, directory: string): void {
    const entries = backend.type === "local" ? backend.entries : readSecrets(resolve(directory, backend.path));
    if (!entries)
      this.#reject(
        [...path, "path"],
        "cannot be read as a map of secrets",
        "check the path, its permissions and its syntax",
      );
    if (this.#backends.has(backend.name))
      this.#reject([...path, "name"], "is used by an earlier entry", "make it unique");
    this.#backends.set(backend.name, entries);
  }

  /** Undefined after reporting a problem. */
  resolve(text: string, schema: TSchema, path: ConfigPath): unknown {
    if (text.includes(REDACTED) && (isCredential(schema, path, text) || schema["x-url"])) {
      const remedy =
        "write the value again: a stored one is kept only while its entry's name, type and URL stay the same";
      return this.#reject(path, `holds ${REDACTED}, with no stored value to restore`, remedy);
    }
    const isTemplate: boolean = schema["x-template"] ?? false;
    if (isTemplate && hasUnknownVariable(text))
      return this.#reject(path, "has an unknown #{…} variable", KNOWN_VARIABLES);
    const value = text.includes("${") ? this.#substitute(text, path, isTemplate) : text;
    if (value === undefined) return undefined;
    if (isTemplate) return text;
    if (schema["x-credential"]) return this.#credential(value, path);
    return schema.type === "string" ? value : (parseOrUndefined(value) ?? value);
  }

  #substitute(text: string, path: ConfigPath, isTemplate: boolean): string | undefined {
    if (text.replace(ENV_REFERENCE, "").includes("${")) {
      return this.#reject(
        path,
        "has a malformed ${…} reference",
        "write ${NAME} or ${NAME:-fallback}, or $${NAME} for the text itself",
      );
    }
    let isResolved = true;
    const value = text.replace(ENV_REFERENCE, (...match: string[]) => {
      const name = match[2] as string;
      const current = this.environment[name];
      if (isTemplate && !match[1] && current !== undefined) this.templateEnvironment[name] = current;
      const resolved = environmentValue(match, this.environment);
      if (resolved !== undefined) return resolved;
      isResolved = false;
      this.#reject(path, `refers to the unset environment variable ${name}`, `set it, or write \${${name}:-fallback}`);
      return "";
    });
    return isResolved ? value : undefined;
  }

  #credential(text: string, path: ConfigPath): string | undefined {
    const [, backend, name] = SECRET_REFERENCE.exec(text) ?? [];
    if (backend === undefined || name === undefined) {
      if (!FOREIGN_REFERENCE.test(text)) return text.trim();
      return this.#reject(
        path,
        "is a form of reference that is not supported",
        "write secret://backend/name or ${NAME}",
      );
    }
    if (!this.#backends.has(backend)) {
      return this.#reject(path, "names an unknown secret backend", "declare it under proxy.secrets.backends");
    }
    const entries = this.#backends.get(backend);
    const value = entries?.[name];
    if (typeof value === "string") return value.trim();
    return this.#reject(
      path,
      `names a secret that backend \`${backend}\` does not hold`,
      "add the entry, or correct the name",
    );
  }

  #reject(path: ConfigPath, message: string, remedy: string): undefined {
    this.findings.error(path, message, remedy);
    return undefined;
  }
}

function readSecrets(file: string): Record<string, unknown> | undefined {
  try {
    // The failsafe schema keeps `0123` a string.
    const document = parseYaml(readFileSync(file, "utf8"), { schema: "failsafe" });
    const entries: unknown = document.toJS();
    return document.errors.length === 0 && isObject(entries) ? entries : undefined;
  } catch {
    return undefined;
  }
}
