import { CredentialsUnavailable } from "../../aws/credentials.ts";
import { isObject, type Json } from "../../core/json.ts";
import { Refusal, upstreamFailure } from "../../core/refusal.ts";
import type { ProviderCall } from "../provider.ts";
import { credentialsOf, upstreamError } from "../upstream-error.ts";
import type { BedrockConfig } from "./config.ts";

/** Bedrock reports a model's timeout and a model's failure as the client's fault. */
const MODEL_FAULTS: Record<number, number> = { 408: 504, 424: 502 };
const STREAM_STATUSES: Record<string, number> = { ValidationException: 400, ThrottlingException: 429 };
const GUARDRAIL = /guardrail/i;
const BAD_REFERENCE = /^the (provided )?guardrail (identifier|version)/i;
const ARN = /arn:aws[\w-]*:\S+/g;

/** A validation error can quote the request, and no caller may word its way to a provider that has no guardrail. */
function blamesGuardrail(status: number, message: string, call: ProviderCall): boolean {
  if (status > 404 || !GUARDRAIL.test(message)) return false;
  if (BAD_REFERENCE.test(message)) return true;
  return !GUARDRAIL.test(status === 400 ? JSON.stringify(call.request.body) : call.model);
}

function refusalOf(
  { status, code, message, retryAfter }: { status: number; code?: string; message: string; retryAfter?: string | null },
  call: ProviderCall,
  config: BedrockConfig,
): Refusal {
  if (config.bedrock_guardrail && blamesGuardrail(status, message, call)) {
    return upstreamFailure("bedrock_guardrail_unusable", "Bedrock could not apply the provider's `bedrock_guardrail`");
  }
  // AWS explains a refused signature by quoting the signed headers, the session token among them.
  const shown =
    status === 401 || status === 403
      ? "Bedrock refused the gateway's credentials or their permissions"
      : message.replace(ARN, "[redacted]");
  return upstreamError(
    MODEL_FAULTS[status] ?? status,
    { code, message: shown },
    call,
    credentialsOf(config),
    retryAfter,
  );
}

export function httpError(
  { status, headers }: Response,
  body: Json,
  call: ProviderCall,
  config: BedrockConfig,
): Refusal {
  const given = isObject(body) ? (body.message ?? body.Message) : undefined;
  const code = headers.get("x-amzn-errortype")?.split(":")[0];
  const message = typeof given === "string" ? given : "";
  return refusalOf({ status, code, message, retryAfter: headers.get("retry-after") }, call, config);
}

/** For whatever the SDK throws. What is left unchanged counts as a failure of transport. */
export function translateError(error: unknown, call: ProviderCall, config: BedrockConfig): unknown {
  if (error instanceof CredentialsUnavailable) return upstreamFailure("aws_credentials_unavailable", error.message);
  if (error instanceof SyntaxError) return malformedAnswer();
  if (!(error instanceof Error) || !error.name.endsWith("Exception")) return error;
  const { name: code, message } = error;
  return refusalOf({ status: STREAM_STATUSES[code] ?? 502, code, message }, call, config);
}

export function malformedAnswer(): Refusal {
  return upstreamFailure("upstream_malformed", "Bedrock's answer is malformed");
}
