import type { Static, TObject } from "@sinclair/typebox";
import type { Awaitable, BuildContext, Findings, Settings } from "./deployment.ts";
import type { Exchange } from "./exchange.ts";
import type { Reply } from "./reply.ts";
import type { TextView } from "./text.ts";

export const PHASES = ["template", "decorate", "retrieve", "inspect", "cache"] as const;
export type Phase = (typeof PHASES)[number];

/** The outcome for the trace; with a reply, the request is answered without a model. To refuse, throw a Refusal. */
export type PolicyResult = string | { outcome: string; reply: Reply };
export type PolicyRun = (exchange: Exchange) => Awaitable<PolicyResult>;

export interface PolicyContext extends BuildContext {
  /** A digest of the origin's whole `action`: equal only while its providers, policies and guardrails are. */
  readonly routeDigest: string;
  /** Clears and masks text with the route's enforcing input guardrails before it goes to a third party. */
  screen(view: TextView, exchange: Exchange): Promise<void>;
  /** Makes a built-in guardrail one of the route's, and returns its input side to run as a policy. */
  enlistGuardrail(config: { type: string }): Promise<PolicyRun>;
}

export interface PolicyDefinition<Schema extends TObject = TObject> {
  /** Has `type`, and an optional `name`. */
  readonly schema: Schema;
  readonly phase: Phase;
  check?(config: Static<Schema>, findings: Findings, settings: Settings): void;
  /** Runs in each worker at load. Import heavy code here, so that a route that does not use it never loads it. */
  create(config: Static<Schema>, context: PolicyContext): Awaitable<PolicyRun>;
}

export function definePolicy<Schema extends TObject>(definition: PolicyDefinition<Schema>): PolicyDefinition<Schema> {
  return definition;
}
