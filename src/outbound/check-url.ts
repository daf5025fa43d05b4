import type { Findings } from "../core/deployment.ts";
import { hostOf, isPrivateHost } from "./addresses.ts";

/** Reports at load a URL that the outbound client would refuse on every call. */
export function checkPrivateUrl(
  url: string | undefined,
  allowed: boolean,
  keys: { url: string; allow: string },
  findings: Findings,
): void {
  const parsed = url === undefined ? null : URL.parse(url);
  if (parsed && !allowed && isPrivateHost(hostOf(parsed))) {
    findings.error([keys.url], "is a private or special-purpose address", `set \`${keys.allow}: true\` to allow it`);
  }
}
