import { type Static, Type } from "@sinclair/typebox";
import { Credential, Name, Strict } from "./shapes.ts";

export const ApiKeySchema = Strict({
  name: Name({ description: "Names the caller in logs and in `#{key_name}`." }),
  key: Credential({ description: "Sent by the caller as `Authorization: Bearer KEY`." }),
  project: Type.Optional(Name({ description: "Default: the origin's project." })),
  allowed_models: Type.Optional(Type.Array(Type.String(), { description: "Narrows the origin's models." })),
});

export const AuthenticationSchema = Type.Union(
  [Type.Literal("none"), Strict({ keys: Type.Array(ApiKeySchema, { minItems: 1 }) })],
  { description: "API keys, or `none`. May be left out only while the gateway listens on loopback." },
);

export type ApiKeyConfig = Static<typeof ApiKeySchema>;
export type AuthenticationConfig = Static<typeof AuthenticationSchema>;
