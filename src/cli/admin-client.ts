import { existsSync } from "node:fs";
import { parseOrUndefined } from "../core/json.ts";
import type { AdminOptions } from "./admin-options.ts";
import { mapAt, PartialConfig } from "./partial-config.ts";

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
    readonly token: string,
    private readonly tls?: Bun.TLSOptions,
  ) {}

  /** Throws an AdminError on any status but 2xx. */
  async fetch(method: string, path: string, body?: string | Blob, headers: object = {}): Promise<Response> {
    const init = { method, body, headers: { authorization: `Bearer ${this.token}`, ...headers }, timeout: false };
    const response = await fetch(this.url + path, { ...init, tls: this.tls, redirect: "error" }).catch(
      ({ code }: NodeJS.ErrnoException) => {
        if (/CERT|SIGNATURE/.test(String(code))) {
          const remedy = "use a name that it lists, and set NODE_EXTRA_CA_CERTS to the file of a private authority";
          throw new Error(`the certificate of ${this.url} is not trusted (${code}); ${remedy}`);
        }
        throw new Error(`no gateway answers at ${this.url}; start one with \`sluice serve\`, or pass --admin-url`);
      },
    );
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

export function connectAdmin({ config, adminUrl, token }: AdminOptions): AdminClient {
  const address = adminUrl === undefined ? new PartialConfig(config).address() : { url: adminUrl };
  const url = URL.parse(address.url);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error("--admin-url must start with http:// or https://");
  const bearer = token || process.env.SLUICE_ADMIN_TOKEN || new PartialConfig(config).token();
  return new AdminClient(url.origin + url.pathname.replace(/\/$/, ""), bearer, address.tls);
}

/** The only project that the config names, or `default` if it names none. Several are ambiguous. */
export function defaultProject(file: string): string {
  const projects = existsSync(file) ? new PartialConfig(file).projects() : [];
  if (projects.length > 1 && !projects.includes("default"))
    throw new Error(`${file} names several projects (${projects.join(", ")}); choose one with --project`);
  return projects.length === 1 ? (projects[0] as string) : "default";
}
