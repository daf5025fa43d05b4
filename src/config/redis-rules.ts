import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { RedisConfig } from "../../schemas/redis.ts";
import type { ConfigPath, Findings } from "../core/deployment.ts";
import type { Problems } from "./problems.ts";
import type { Config } from "./schema.ts";

export function checkRedis(config: Config, problems: Problems): void {
  const fleet = config.proxy?.redis;
  if (fleet && problems.isSound("proxy", "redis")) checkConnection(fleet, problems.at("proxy", "redis"));
  for (const [name, store] of Object.entries(config.vector_dbs ?? {})) {
    if (!problems.isSound("vector_dbs", name)) continue;
    const findings = problems.at("vector_dbs", name);
    if (store.type === "redis") checkConnection(store, findings);
    else if (fleet)
      findings.error(["type"], "is a store that the fleet's other hosts cannot see", "write `redis`, or remove it");
  }
}

function checkConnection({ url, sentinel, cluster, tls = {} }: RedisConfig, findings: Findings): void {
  if ([url, sentinel, cluster].filter(Boolean).length !== 1)
    findings.error([], "must say once where Redis is", "give exactly one of `url`, `sentinel` and `cluster`");
  if (url) checkUrl(url, /^(\/\d*)?$/, ["url"], findings);
  for (const [key, group] of Object.entries({ sentinel, cluster }))
    group?.nodes.forEach((node, at) => checkUrl(node, /^(\/0?)?$/, [key, "nodes", at], findings));
  for (const key of ["ca_file", "cert_file", "key_file"] as const) {
    const file = tls[key];
    if (file && !(isAbsolute(file) && existsSync(file)))
      findings.error(["tls", key], "is not a file on this host", "give the absolute path of a PEM file");
  }
  if (Boolean(tls.cert_file) !== Boolean(tls.key_file))
    findings.error(["tls"], "has half of a client certificate", "give both `cert_file` and `key_file`");
}

function checkUrl(text: string, database: RegExp, path: ConfigPath, findings: Findings): void {
  const { hostname, pathname, search, hash } = new URL(text);
  if (!hostname || !database.test(pathname) || search || hash || /%(?![\da-f]{2})/i.test(text))
    findings.error(path, "is not a Redis address", "write redis://host:port, and put a password under `password`");
}
