import { type Static, type TInteger, type TOptional, Type } from "@sinclair/typebox";
import { Credential, Name, Strict } from "./shapes.ts";

function PerMinute(description: string): TOptional<TInteger> {
  return Type.Optional(Type.Integer({ minimum: 1, maximum: 10_000_000_000, description }));
}

const ApiKeySchema = Strict({
  name: Name({ description: "Names the caller in logs and in `#{key_name}`." }),
  key: Credential({ description: "Sent by the caller as `Authorization: Bearer KEY`." }),
  project: Type.Optional(Name({ description: "Default: the origin's project." })),
  allowed_models: Type.Optional(Type.Array(Type.String(), { description: "Narrows the origin's models." })),
  requests_per_minute: PerMinute("Requests that the key may make. Default: no limit."),
  tokens_per_minute: PerMinute("Input and output tokens that the key may use. Default: no limit."),
});

export const AuthenticationSchema = Type.Union(
  [Type.Literal("none"), Strict({ keys: Type.Array(ApiKeySchema, { minItems: 1 }) })],
  { description: "API keys, or `none`. May be left out only while the gateway listens on loopback." },
);

export type ApiKeyConfig = Static<typeof ApiKeySchema>;
export type AuthenticationConfig = Static<typeof AuthenticationSchema>;
