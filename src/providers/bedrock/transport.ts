/** Carries the SDK's requests through the outbound client, in place of its own HTTP/2 one, which has no deadline. */
import { buildQueryString, type HttpRequest, HttpResponse } from "@smithy/core/protocols";
import { readBytes } from "../../outbound/body.ts";
import { outbound } from "../../outbound/client.ts";
import { OutboundFailure } from "../../outbound/failure.ts";
import type { ProviderCall } from "../provider.ts";
import { readErrorBody } from "../wire.ts";
import type { BedrockConfig } from "./config.ts";
import { httpError } from "./errors.ts";

/** The HTTP side of one attempt. */
export class Transfer {
  #bytesSinceEvent = 0;

  constructor(
    readonly call: ProviderCall,
    readonly config: BedrockConfig,
  ) {}

  async send({ protocol, hostname, port, path, query, headers, body }: HttpRequest): Promise<HttpResponse> {
    const { call, config } = this;
    const search = buildQueryString(query);
    const response = await outbound.send({
      url: `${protocol}//${hostname}${port ? `:${port}` : ""}${path}${search && `?${search}`}`,
      headers,
      body,
      allowPrivate: config.allow_private_base_url,
      cancellation: call.cancellation,
    });
    if (!response.ok) throw httpError(response, await readErrorBody(response), call, config);
    return new HttpResponse({
      statusCode: response.status,
      headers: response.headers.toJSON(),
      body: call.exchange.stream ? this.#bounded(response) : await readBytes(response, call.maxAnswerBytes),
    });
  }

  noteEvent(): void {
    this.#bytesSinceEvent = 0;
  }

  /** The SDK would gather a frame of any length. */
  async *#bounded(response: Response): AsyncGenerator<Uint8Array> {
    for await (const chunk of response.body ?? []) {
      if (this.#bytesSinceEvent > this.call.maxAnswerBytes) throw new OutboundFailure("oversize");
      this.#bytesSinceEvent += chunk.length;
      yield chunk;
    }
  }
}

/** The SDK hands on the options of each `send`, which is how a request finds its transfer. */
export const requestHandler = {
  async handle(request: HttpRequest, options: { transfer: Transfer }): Promise<{ response: HttpResponse }> {
    return { response: await options.transfer.send(request) };
  },
};
