import { type Static, type TLiteral, type TObject, type TProperties, Type } from "@sinclair/typebox";
import { Choice, Credential, HttpUrl, Name, Strict } from "../../../schemas/shapes.ts";
import type { BuildContext, Findings } from "../../core/deployment.ts";
import type { Exchange } from "../../core/exchange.ts";
import type { Json } from "../../core/json.ts";
import { ROLES } from "../../core/text.ts";

const COMMON_FIELDS = {
  name: Name({ description: "Names the entry in logs and in the error code of a block." }),
  mode: Choice(["pre_call", "post_call", "during_call", "logging_only"], {
    description: "Input, output, both, or both without ever blocking.",
  }),
  default_on: Type.Boolean({ default: true, description: "If false, runs when named in `x-sluice-guardrails`." }),
  failure_posture: Type.Optional(
    Choice(["closed", "open", "degraded"], { description: "What happens with no verdict. Default: closed." }),
  ),
  fail_open: Type.Optional(Type.Boolean({ description: "Older spelling: true is `open`, false is `closed`." })),
  timeout_ms: Type.Integer({ minimum: 1, maximum: 30_000, default: 2000, description: "Covers the whole check." }),
  roles: Type.Optional(Type.Array(Choice(ROLES), { minItems: 1, description: "Check only these roles' input." })),
  url: Type.Optional(HttpUrl()),
  allow_private_url: Type.Boolean({ default: false }),
  api_key: Type.Optional(Credential()),
};

export type AdapterConfig = Static<TObject<typeof COMMON_FIELDS>> & { provider: string };

/** The common fields, plus a vendor's own, which may replace them. */
export function AdapterSchema<const Provider extends string, Fields extends TProperties>(
  provider: TLiteral<Provider>,
  fields: Fields,
): TObject<Omit<typeof COMMON_FIELDS, keyof Fields> & Fields & { provider: TLiteral<Provider> }> {
  return Strict({ provider, ...COMMON_FIELDS, ...fields }) as never;
}

export interface Subject {
  text: string;
  model: string;
  phase: "input" | "output";
  exchange: Exchange;
}

export interface VendorRequest {
  url: string;
  headers: Record<string, string>;
  json: Json;
}

export interface Verdict {
  allowed: boolean;
  categories?: unknown;
}

/** All that is known about a vendor. The adapter owns HTTP, the deadline, the size cap, the posture and metrics. */
export interface Vendor<Schema extends TObject = TObject> {
  readonly schema: Schema;
  readonly blockMessage: string;
  check?(config: Static<Schema>, findings: Findings): void;
  request(config: Static<Schema>, subject: Subject, context: BuildContext): VendorRequest;
  /** Undefined when the reply holds no verdict. */
  verdict(reply: Json, config: Static<Schema>): Verdict | undefined;
}

export function defineVendor<Schema extends TObject>(vendor: Vendor<Schema>): Vendor<Schema> {
  return vendor;
}
