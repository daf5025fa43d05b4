import { type Static, type TLiteral, type TObject, type TProperties, Type } from "@sinclair/typebox";
import { Credential, HttpUrl, Name, Strict } from "../../schemas/shapes.ts";
import type { Cancellation } from "../core/cancellation.ts";
import type { Awaitable, BuildContext, Findings } from "../core/deployment.ts";
import type { Exchange, ModelRequest } from "../core/exchange.ts";
import type { Reply } from "../core/reply.ts";

const COMMON_FIELDS = {
  name: Name(),
  base_url: Type.Optional(HttpUrl()),
  allow_private_base_url: Type.Boolean({ default: false }),
  api_key: Type.Optional(Credential()),
  models: Type.Array(Type.String(), { default: [], description: "The models served here. Empty serves any." }),
  default_model: Type.Optional(Type.String({ description: "For requests that name no model." })),
  model_map: Type.Record(Type.String(), Type.String(), {
    default: {},
    description: "Requested name to upstream name.",
  }),
  enabled: Type.Boolean({ default: true }),
  weight: Type.Integer({
    minimum: 0,
    maximum: 1_000_000,
    default: 1,
    description: "Its share under `weighted` routing. With 0 it only takes over from one that failed.",
  }),
  priority: Type.Optional(Type.Integer({ description: "Lower is tried first; unset, last." })),
  max_retries: Type.Integer({
    minimum: 0,
    maximum: 10,
    default: 0,
    description: "Further attempts here before the next provider is tried.",
  }),
  timeout_ms: Type.Integer({
    minimum: 1,
    maximum: 86_400_000,
    default: 3_600_000,
    description: "For one attempt, a streamed body included.",
  }),
};

export type ProviderConfig = Static<TObject<typeof COMMON_FIELDS>> & { provider_type: string };

export function ProviderSchema<const Kind extends string, Fields extends TProperties>(
  type: TLiteral<Kind>,
  fields: Fields,
): TObject<Omit<typeof COMMON_FIELDS, keyof Fields> & Fields & { provider_type: TLiteral<Kind> }> {
  return Strict({ provider_type: type, ...COMMON_FIELDS, ...fields }) as never;
}

export interface ProviderCall {
  exchange: Exchange;
  /** Shared by every attempt: do not change it. */
  request: ModelRequest;
  /** After `model_map`; empty when the endpoint needs none and the caller gave none. */
  model: string;
  maxAnswerBytes: number;
  /** Holds the attempt's deadline. */
  cancellation: Cancellation;
}

/** Throws a Refusal for the provider's own errors; any other throw is a failure of transport. */
export type Provider = (call: ProviderCall) => Promise<Reply>;

export interface ProviderDefinition<Schema extends TObject = TObject> {
  readonly schema: Schema;
  /** The endpoints below `/v1` that it has. Default: all. */
  readonly paths?: readonly string[];
  /** Whether the provider runs a guardrail of its own, which no caller may steer around. */
  isGuarded?(config: Static<Schema>): boolean;
  check?(config: Static<Schema>, findings: Findings): void;
  create(config: Static<Schema>, context: BuildContext): Awaitable<Provider>;
}

export function defineProvider<Schema extends TObject>(
  definition: ProviderDefinition<Schema>,
): ProviderDefinition<Schema> {
  return definition;
}
