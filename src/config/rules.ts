/** The rules that span fields. Each runs on an entry that matched the schema, so that one file's errors come at once. */
import type { ConfigPath } from "../core/deployment.ts";
import { isObject } from "../core/json.ts";
import { builtinOf } from "../guardrails/builtin/registry.ts";
import { checkAdapter } from "../guardrails/external/config.ts";
import { isLoopback } from "../outbound/addresses.ts";
import { checkPrivateUrl } from "../outbound/check-url.ts";
import { definitionOf, nameOf } from "../policies/config.ts";
import { explainMisplacedGuardrail, warnOfDoubleBilling } from "../providers/bedrock/rules.ts";
import { checkProvider, checkRouting } from "../providers/config.ts";
import type { Problems } from "./problems.ts";
import { checkRedis } from "./redis-rules.ts";
import type { Config, OriginConfig } from "./schema.ts";

const HOST = /^(\*\.)?[\w-]+(\.[\w-]+)*$|^\[[\d:a-f]+\]$/i;

export function checkRules(config: Config, problems: Problems): void {
  checkRedis(config, problems);
  for (const [name, provider] of Object.entries(config.embedding_providers ?? {})) {
    if (!problems.isSound("embedding_providers", name)) continue;
    const keys = { url: "base_url", allow: "allow_private_base_url" };
    checkPrivateUrl(provider.base_url, provider.allow_private_base_url, keys, problems.at("embedding_providers", name));
  }
  const hosts = new Set<string>();
  for (const [host, origin] of Object.entries(config.origins ?? {})) {
    if (isObject(origin as unknown)) checkOrigin(origin, ["origins", host], config, problems);
    const { error } = problems.at("origins", host);
    if (!HOST.test(host))
      error([], "is not a host name", "write a name such as ai.example.com or *.example.com, with no port");
    if (hosts.has(host.toLowerCase())) error([], "differs from another origin only in case", "merge the two");
    hosts.add(host.toLowerCase());
  }
  explainMisplacedGuardrail(problems.errors);
}

function checkOrigin(origin: OriginConfig, path: ConfigPath, config: Config, problems: Problems): void {
  const soundEntries = <Entry>(entries: Entry[] | undefined, ...at: ConfigPath): [Entry, ConfigPath][] =>
    (entries ?? [])
      .map((entry, index): [Entry, ConfigPath] => [entry, [...path, ...at, index]])
      .filter(([, entryPath]) => problems.isSound(...entryPath));
  const requireUnique = <Entry>(
    entries: [Entry, ConfigPath][],
    key: string,
    valueOf: (entry: Entry) => string,
  ): void => {
    const seen = new Set<string>();
    for (const [entry, entryPath] of entries) {
      if (seen.has(valueOf(entry)))
        problems.at(...entryPath).error([key], "is used by an earlier entry", "make it unique");
      seen.add(valueOf(entry));
    }
  };
  const { action, authentication } = origin;
  const isActionSound = problems.isSound(...path, "action");
  const keys = soundEntries(authentication === "none" ? [] : authentication?.keys, "authentication", "keys");
  const providers = soundEntries(action?.providers, "action", "providers");
  const adapters = soundEntries(action?.guardrails?.external, "action", "guardrails", "external");
  const policies = soundEntries(action?.policies, "action", "policies");

  if (!("authentication" in origin) && !isLoopback(config.proxy?.bind_address ?? "127.0.0.1")) {
    const remedy = "list API keys, or write `authentication: none` to serve anyone who can connect";
    problems.at(...path).error(["authentication"], "is required when the gateway listens beyond loopback", remedy);
  }
  requireUnique(keys, "name", (entry) => entry.name);
  requireUnique(keys, "key", (entry) => entry.key);
  requireUnique(providers, "name", (entry) => entry.name);
  requireUnique(adapters, "name", (entry) => entry.name);
  for (const [provider, at] of providers) checkProvider(provider, problems.at(...at));
  for (const [adapter, at] of adapters) checkAdapter(adapter, problems.at(...at));
  for (const side of ["input", "output"] as const) {
    for (const [check, at] of soundEntries(action?.guardrails?.[side], "action", "guardrails", side)) {
      builtinOf(check).check?.(check, problems.at(...at));
    }
  }
  warnOfDoubleBilling(
    providers,
    adapters.map(([adapter]) => adapter.provider),
    problems.at(),
  );
  if (isActionSound) checkRouting(action, problems.at(...path, "action"));
  requireUnique(
    policies.filter(([policy]) => policy.name !== undefined),
    "name",
    nameOf,
  );
  if (!config.proxy || !config.vector_dbs || !config.embedding_providers) return;
  for (const [policy, at] of policies) definitionOf(policy).check?.(policy, problems.at(...at), config);
}
