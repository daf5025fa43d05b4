import { X509Certificate } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { getCACertificates } from "node:tls";
import { LineCounter, parseDocument } from "yaml";
import { type ProxyConfig, ProxySchema } from "../../schemas/proxy.ts";
import { Conformer } from "../config/conform.ts";
import { ConfigError, Problems } from "../config/problems.ts";
import { References } from "../config/references.ts";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { adminTokenFile } from "../server/admin/token.ts";

/** The gateway is reached by its address, and its certificate lists a name. It may also be its own authority. */
function trustFor(certFile: string): Bun.TLSOptions {
  const pem = readFileSync(certFile, "utf8");
  const [, name] = /DNS:([^,]+)/.exec(new X509Certificate(pem).subjectAltName ?? "") ?? [];
  return { ca: [pem, ...getCACertificates()], serverName: name?.replace("*", "admin") };
}

export function mapAt(value: Json, key: string): JsonObject {
  return isObject(value) && isObject(value[key]) ? value[key] : {};
}

/** Resolves single settings, so that a command needs none of the variables that the rest of the file names. */
export class PartialConfig {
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

  address(): { url: string; tls?: Bun.TLSOptions } {
    const { port, bind_address, tls } = mapAt(mapAt(this.source, "proxy"), "admin");
    const { admin } = this.#proxy({ admin: { port, bind_address, tls } });
    if (admin.port === 0) throw new Error("proxy.admin.port is 0, so the port is not known; pass --admin-url");
    const host = { "0.0.0.0": "127.0.0.1", "::": "::1" }[admin.bind_address] ?? admin.bind_address;
    const authority = `${host.includes(":") ? `[${host}]` : host}:${admin.port}`;
    if (!admin.tls) return { url: `http://${authority}` };
    return { url: `https://${authority}`, tls: trustFor(resolve(dirname(this.file), admin.tls.cert_file)) };
  }

  dataDir(): string {
    const { data_dir } = mapAt(this.source, "proxy");
    return resolve(dirname(this.file), this.#proxy({ data_dir }).data_dir);
  }

  usesRedis(): boolean {
    const stores = Object.values(mapAt(this.source, "vector_dbs")).filter(isObject);
    return "redis" in mapAt(this.source, "proxy") || stores.some(({ type }) => type === "redis");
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
    const file = adminTokenFile(this.dataDir());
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
