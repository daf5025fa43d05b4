import ipaddr from "ipaddr.js";

// IANA hands out global IPv6 addresses from this block only; the library calls the unassigned rest "unicast" too.
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

export function isAddress(host: string): boolean {
  return ipaddr.isValid(host);
}

export function isPublicAddress(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === "unicast" && (parsed.kind() === "ipv4" || parsed.match(GLOBAL_IPV6));
}

function isLocalName(host: string): boolean {
  return /(^|\.)localhost\.?$/i.test(host);
}

export function isLoopback(host: string): boolean {
  return isAddress(host) ? ipaddr.process(host).range() === "loopback" : isLocalName(host);
}

export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

/** What can be told without a lookup. Other names are checked each time they are resolved. */
export function isPrivateHost(host: string): boolean {
  return isAddress(host) ? !isPublicAddress(host) : isLocalName(host);
}
