import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { LineCounter, parseDocument } from "yaml";
import { type ProxyConfig, ProxySchema } from "../../schemas/proxy.ts";
import { Conformer } from "../config/conform.ts";
import { ConfigError, Problems } from "../config/problems.ts";
import { References } from "../config/references.ts";
import { isObject, type Json, type JsonObject, parseOrUndefined } from "../core/json.ts";
import { adminTokenFile } from "../server/admin/token.ts";
import type { AdminOptions } from "./admin-options.ts";

/** The gateway answered, and refused. */
export class AdminError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export class AdminClient {
  constructor(
    readonly url: string,
    private readonly token: string,
  ) {}

  /** Throws an AdminError on any status but 2xx. */
  async fetch(method: string, path: string, body?: string | Blob, headers: object = {}): Promise<Response> {
    const init = { method, body, headers: { authorization: `Bearer ${this.token}`, ...headers }, timeout: false };
    const response = await fetch(this.url + path, { ...init, redirect: "error" }).catch(() => {
      throw new Error(`no gateway answers at ${this.url}; start one with \`sluice serve\`, or pass --admin-url`);
    });
    if (response.ok) return response;
    const error = mapAt(parseOrUndefined(await response.text()), "error");
    const message = error.message ?? `${this.url} answered ${response.status}; is it the admin port?`;
    throw new AdminError(response.status, String(error.code), String(message));
  }

  /** A Blob or a string is sent as it is, anything else as JSON. */
  async call<Answer>(method: string, path: string, body?: object | string): Promise<Answer> {
    const sent = typeof body === "string" || body instanceof Blob ? body : JSON.stringify(body);
    return (await this.fetch(method, path, sent)).json() as Promise<Answer>;
  }
}

function mapAt(value: Json, key: string): JsonObject {
  return isObject(value) && isObject(value[key]) ? value[key] : {};
}

/** Resolves single settings, so that a command needs none of the variables that the rest of the file names. */
class PartialConfig {
  readonly source: JsonObject;
  readonly #problems: Problems;
  readonly #references: References;

  constructor(private readonly file: string) {
    if (!existsSync(file)) throw new Error(`${file} does not exist; pass --config, or --admin-url and --token`);
    const lines = new LineCounter();
    const document = parseDocument(readFileSync(file, "utf8"), { lineCounter: lines, merge: true, logLevel: "error" });
    if (document.errors.length > 0) throw new Error(`${file} is not valid YAML; \`sluice check\` says where`);
    this.source = document.toJS({ maxAliasCount: 100_000 }) as JsonObject;
    this.#problems = new Problems(file, document, lines);
    this.#references = new References(this.#problems.at(), process.env);
  }

  url(): string {
    const { port, bind_address } = mapAt(mapAt(this.source, "proxy"), "admin");
    const { admin } = this.#proxy({ admin: { port, bind_address } });
    if (admin.port === 0) throw new Error("proxy.admin.port is 0, so the port is not known; pass --admin-url");
    const host = { "0.0.0.0": "127.0.0.1", "::": "::1" }[admin.bind_address] ?? admin.bind_address;
    return `http://${host.includes(":") ? `[${host}]` : host}:${admin.port}`;
  }

  token(): string {
    const proxy = mapAt(this.source, "proxy");
    const { token } = mapAt(proxy, "admin");
    if (String(token).startsWith("secret:")) {
      for (const [index, backend] of this.#proxy({ secrets: proxy.secrets }).secrets.backends.entries())
        this.#references.addBackend(backend, ["proxy", "secrets", "backends", index], dirname(this.file));
    }
    const configured = this.#proxy({ admin: { token } }).admin.token;
    if (configured) return configured;
    const file = adminTokenFile(resolve(dirname(this.file), this.#proxy({ data_dir: proxy.data_dir }).data_dir));
    if (!existsSync(file)) throw new Error(`${file} does not exist yet; start the gateway first, or pass --token`);
    return readFileSync(file, "utf8").trim();
  }

  projects(): string[] {
    const named = Object.values(mapAt(this.source, "origins"))
      .filter(isObject)
      .flatMap((origin) => [origin, ...[mapAt(origin, "authentication").keys].flat().filter(isObject)])
      .map(({ project }) => project)
      .filter((project) => typeof project === "string");
    const resolved = named.map((project) => this.#references.resolve(project, ProxySchema.properties.data_dir, []));
    if (resolved.includes(undefined))
      throw new Error(`${this.file} names a project by an unset variable; pass --project`);
    return [...new Set(resolved as string[])];
  }

  #proxy(part: JsonObject): ProxyConfig {
    const proxy = new Conformer(this.#problems.at(), this.#references).conform(ProxySchema, part, ["proxy"]);
    if (this.#problems.errors.length > 0) throw new ConfigError(this.#problems.errors);
    return proxy as ProxyConfig;
  }
}

export function connectAdmin({ config, adminUrl, token }: AdminOptions): AdminClient {
  const url = URL.parse(adminUrl ?? new PartialConfig(config).url());
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error("--admin-url must start with http:// or https://");
  const bearer = token || process.env.SLUICE_ADMIN_TOKEN || new PartialConfig(config).token();
  return new AdminClient(url.origin + url.pathname.replace(/\/$/, ""), bearer);
}

/** The only project that the config names, or `default` if it names none. Several are ambiguous. */
export function defaultProject(file: string): string {
  const projects = existsSync(file) ? new PartialConfig(file).projects() : [];
  if (projects.length > 1 && !projects.includes("default"))
    throw new Error(`${file} names several projects (${projects.join(", ")}); choose one with --project`);
  return projects.length === 1 ? (projects[0] as string) : "default";
}
