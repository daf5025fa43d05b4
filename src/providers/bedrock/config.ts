import { type Static, Type } from "@sinclair/typebox";
import { Name, Strict } from "../../../schemas/shapes.ts";
import { AwsRegion, AwsSigV4Schema } from "../../aws/config.ts";
import type { Findings } from "../../core/deployment.ts";
import { ProviderSchema } from "../provider.ts";

const InlineGuardrailSchema = Strict(
  {
    identifier: Name({ description: "The guardrail's id or ARN." }),
    version: Type.Union([Name(), Type.Integer({ minimum: 1 })], { description: "A version number, or DRAFT." }),
    trace: Type.Boolean({ default: false, description: "Name the policies that intervened." }),
  },
  { description: "A guardrail that Bedrock runs inside the model call, on the prompt and the completion." },
);

export const BedrockSchema = ProviderSchema(Type.Literal("bedrock"), {
  region: Type.Optional(AwsRegion({ description: "Chooses the endpoint for an `api_key`." })),
  aws_sigv4: Type.Optional(AwsSigV4Schema),
  bedrock_guardrail: Type.Optional(InlineGuardrailSchema),
});

export type BedrockConfig = Static<typeof BedrockSchema>;

export function checkBedrock({ api_key, aws_sigv4, region, base_url }: BedrockConfig, { error }: Findings): void {
  if (api_key && aws_sigv4) error(["api_key"], "cannot be set together with `aws_sigv4`", "keep one of the two");
  else if (!api_key && !aws_sigv4) error([], "has no credentials", "set `aws_sigv4` with a region, or `api_key`");
  else if (api_key && !region && !base_url) error(["region"], "is required with `api_key`", "add it, or `base_url`");
  if (region && aws_sigv4 && region !== aws_sigv4.region) {
    error(["region"], "differs from `aws_sigv4.region`", "remove it");
  }
}
