import { type Static, type TLiteral, type TObject, type TProperties, Type } from "@sinclair/typebox";
import { Choice, Credential, HttpUrl, Name, Strict } from "../../../schemas/shapes.ts";
import type { BuildContext, Findings } from "../../core/deployment.ts";
import type { Exchange } from "../../core/exchange.ts";
import type { Json } from "../../core/json.ts";
import { type Role, ROLES } from "../../core/text.ts";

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
  max_input_chars: Type.Optional(
    Type.Integer({
      minimum: 200,
      description: "Split longer text into overlapping pieces. Default: the vendor's cap.",
    }),
  ),
  remember_secs: Type.Optional(
    Type.Integer({
      minimum: 0,
      maximum: 86_400,
      description: "Do not send a message again this soon after it passed.",
    }),
  ),
  overlap: Type.Optional(
    Type.Boolean({
      description: "Check input beside the model call. The provider then gets prompts that are blocked.",
    }),
  ),
  url: Type.Optional(HttpUrl()),
  allow_private_url: Type.Boolean({ default: false }),
  api_key: Type.Optional(Credential()),
};

export type AdapterConfig = Static<TObject<typeof COMMON_FIELDS>> & {
  provider: string;
  action?: string;
  restore?: boolean;
};

/** For a vendor whose own policy decides what is rewritten. */
export const MASK_FIELDS = {
  action: Type.Optional(
    Choice(["mask"], { description: "Run before the other adapters, so that they get the rewritten text." }),
  ),
};

/** The common fields, plus a vendor's own, which may replace them. */
export function AdapterSchema<const Provider extends string, Fields extends TProperties>(
  provider: TLiteral<Provider>,
  fields: Fields,
): TObject<Omit<typeof COMMON_FIELDS, keyof Fields> & Fields & { provider: TLiteral<Provider> }> {
  return Strict({ provider, ...COMMON_FIELDS, ...fields }) as never;
}

export interface Turn {
  readonly role: Role;
  readonly text: string;
}

/** What one call is about. It fits the vendor's cap. */
export interface Subject {
  /** The turns, joined by line breaks. */
  text: string;
  turns: readonly Turn[];
  model: string;
  phase: "input" | "output";
  exchange: Exchange;
}

export interface VendorRequest {
  url: string;
  /** Names are lower case. */
  headers: Record<string, string>;
  json: Json;
}

/** Part of a subject's text, in UTF-16 units. */
export interface Span {
  type: string;
  start: number;
  end: number;
}

export interface Verdict {
  allowed: boolean;
  categories?: unknown;
  /** Allowed only in this form: the whole text, or the text of each turn. */
  rewritten?: string | string[];
  /** Allowed only with these masked. */
  spans?: Span[];
}

export interface Cap {
  size: number;
  /** `bytes` are those of the turns as JSON. */
  unit: "chars" | "bytes";
}

/** Gives a call's headers with its credentials added. */
export type Authorizer = (call: {
  url: string;
  headers: Record<string, string>;
  body: string | Blob;
}) => Promise<Record<string, string>>;

/** All that is known about a vendor. The adapter owns HTTP, the deadline, splitting, the posture and metrics. */
export interface Vendor<Schema extends TObject = TObject> {
  readonly schema: Schema;
  readonly blockMessage: string;
  /** The `provider` of logs and metrics, where it is not that of the config. */
  readonly label?: string;
  readonly cap?: Cap;
  /** Categories, in lower case, that are the vendor's own words and so can never be a quotation. */
  readonly vocabulary?: readonly string[];
  /** Its verdicts may have `rewritten` or `spans`. */
  readonly rewrites?: boolean;
  /** Its replies grow with the text, and may pass 64 KiB up to this multiple of the request's size. */
  readonly replyGrowth?: number;
  /** The model's earlier turns need a call of their own, since only a call's last message is screened. */
  readonly screensLastTurn?: boolean;
  check?(config: Static<Schema>, findings: Findings): void;
  /** For credentials that must be computed or fetched. Called at load. */
  authorizer?(config: Static<Schema>, context: BuildContext): Authorizer | undefined;
  /** Whatever else of a request `request` sends. A verdict is remembered only for as long as this is equal. */
  circumstances?(config: Static<Schema>, subject: Subject, context: BuildContext): Json;
  request(config: Static<Schema>, subject: Subject, context: BuildContext): VendorRequest;
  /** Where to ask again after a 202. */
  pollUrl?(reply: Json, url: string): string | undefined;
  /** Undefined when the reply holds no verdict. */
  verdict(reply: Json, config: Static<Schema>, subject: Subject): Verdict | undefined;
}

export function defineVendor<Schema extends TObject>(vendor: Vendor<Schema>): Vendor<Schema> {
  return vendor;
}
