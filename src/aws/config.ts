import { type Static, type StringOptions, type TString, Type } from "@sinclair/typebox";
import { Credential, Name, Strict, Tagged } from "../../schemas/shapes.ts";

/** A region becomes part of a host name, so it may hold nothing else. */
export function AwsRegion(options: StringOptions = {}): TString {
  return Type.String({ pattern: "^[a-z]+(-[a-z]+)+-\\d+$", ...options });
}

const CredentialsSchema = Tagged(
  "source",
  [
    Strict({ source: Type.Literal("default_chain", { default: "default_chain" }) }),
    Strict({
      source: Type.Literal("static"),
      access_key_id: Credential(),
      secret_access_key: Credential(),
      session_token: Type.Optional(Credential()),
    }),
    Strict({
      source: Type.Literal("assume_role"),
      role_arn: Name({ description: "Assumed with the default chain's credentials." }),
      external_id: Type.Optional(Credential()),
    }),
  ],
  { default: {} },
);

export const AwsSigV4Schema = Strict(
  {
    region: AwsRegion(),
    service: Type.Literal("bedrock", { default: "bedrock" }),
    credentials: CredentialsSchema,
  },
  { description: "Signs each request with AWS credentials, in place of `api_key`." },
);

export type AwsSigV4Config = Static<typeof AwsSigV4Schema>;

export function bedrockRuntimeUrl(region: string): string {
  return `https://bedrock-runtime.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
}
