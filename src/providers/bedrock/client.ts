import { BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import { bedrockRuntimeUrl } from "../../aws/config.ts";
import { openCredentials } from "../../aws/credentials.ts";
import type { Reply } from "../../core/reply.ts";
import type { Provider, ProviderCall } from "../provider.ts";
import { chatAnswer } from "./answer.ts";
import type { BedrockConfig } from "./config.ts";
import { translateError } from "./errors.ts";
import { guardrailConfigOf } from "./guardrail.ts";
import { converseRequest } from "./request.ts";
import { chatEvents } from "./stream.ts";
import { requestHandler, Transfer } from "./transport.ts";

async function openClient(config: BedrockConfig): Promise<BedrockRuntimeClient> {
  // An API key with a `base_url` needs no region, but the SDK insists on one.
  const region = config.aws_sigv4?.region ?? config.region ?? "us-east-1";
  const identity = config.aws_sigv4
    ? { authSchemePreference: ["sigv4"], credentials: await openCredentials(config.aws_sigv4) }
    : { authSchemePreference: ["httpBearerAuth"], token: { token: config.api_key as string } };
  // Whatever is left unset here, the SDK takes from the environment or from ~/.aws.
  return new BedrockRuntimeClient({
    ...identity,
    region,
    endpoint: config.base_url?.replace(/\/+$/, "") ?? bedrockRuntimeUrl(region),
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    defaultsMode: "standard",
    retryMode: "standard",
    maxAttempts: 1,
    requestHandler,
  });
}

export async function createBedrock(config: BedrockConfig): Promise<Provider> {
  const client = await openClient(config);
  const guardrailConfig = guardrailConfigOf(config);

  async function converse(call: ProviderCall): Promise<Reply> {
    const input = { ...converseRequest(call.request.body, call.model), guardrailConfig };
    const options = { transfer: new Transfer(call, config), abortSignal: call.cancellation.signal };
    try {
      if (!call.exchange.stream) return chatAnswer(await client.send(new ConverseCommand(input), options), call);
      const { stream } = await client.send(new ConverseStreamCommand(input), options);
      return { kind: "stream", events: chatEvents(stream ?? [], options.transfer) };
    } catch (error) {
      throw translateError(error, call, config);
    }
  }

  // The SDK waits for credentials before it reaches our handler, and the deadline covers that too.
  return (call) => call.cancellation.waitFor(converse(call));
}
