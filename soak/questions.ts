import { addressOf, FORBIDDEN_PROMPT, MARKER, PROVOCATION, type Tenant } from "./marks.ts";

/** Each kind of request, with its origin and its share in a hundred. */
export const KINDS = {
  plain: { host: "plain.test", share: 50 },
  masked: { host: "masked.test", share: 12 },
  guarded: { host: "guarded.test", share: 6 },
  forbidden: { host: "guarded.test", share: 6 },
  provoking: { host: "guarded.test", share: 3 },
  rag: { host: "rag.test", share: 10 },
  cached: { host: "cached.test", share: 13 },
} as const;
export type Kind = keyof typeof KINDS;

export interface Question {
  kind: Kind;
  tenant: Tenant;
  stream: boolean;
  prompt: string;
}

const CACHED_QUESTIONS = 20;

export function promptFor(kind: Kind, tenant: Tenant, serial: number): string {
  const start = `${MARKER} request ${serial}`;
  const address = addressOf(tenant, serial);
  switch (kind) {
    case "masked":
      return `${start}: write to ${address} today`;
    case "forbidden":
      return `${start}: ${FORBIDDEN_PROMPT}`;
    case "provoking":
      return `${start}: ${PROVOCATION} now`;
    case "rag":
      return `${start}: what is the vacation rule?`;
    case "cached":
      // Once masked, this is the same for every tenant.
      return `${MARKER} tell ${address} about train ${serial % CACHED_QUESTIONS}`;
    default:
      return `${start}: hello`;
  }
}
