import { Elysia } from "elysia";
import type { Config } from "../config/schema.ts";
import { invalidRequest } from "../core/refusal.ts";
import { isMultipart } from "../dialects/read-request.ts";
import { dialects } from "../dialects/registry.ts";
import type { WorkerPool } from "../pool/pool.ts";
import { refuse } from "../pool/unserved.ts";
import { Capacity } from "./capacity.ts";
import { DataClient } from "./data-client.ts";
import { listen, type Listener, newRequestId } from "./listener.ts";

/** The data port. It owns sockets and sizes, and never parses a model request. */
export class Front {
  readonly capacity: Capacity;
  readonly listener: Listener;
  #maxBodySize = 0;

  constructor(
    config: Config,
    private readonly pool: WorkerPool,
  ) {
    this.capacity = new Capacity(config.proxy);
    this.configure(config);
    const app = new Elysia()
      .get("/health", () => Response.json({ status: "ok" }))
      .get("/v1/models", ({ request }) => this.forward(request, "/v1/models"))
      .get("/v1/models/*", ({ request, path }) => this.forward(request, path))
      .all(
        "/*",
        () =>
          refuse(invalidRequest("unknown_endpoint", "Sluice does not serve this method and path", 404), newRequestId()),
        {
          parse: "none",
        },
      );
    for (const path of dialects.keys()) {
      app.post(path, ({ request }) => this.forward(request, path), { parse: "none" });
    }
    this.listener = listen(app, config.proxy.bind_address, config.proxy.http_bind_port, config.proxy.tls);
  }

  /** The front knows only the largest limit; a worker applies the origin's own. */
  configure({ origins }: Config): void {
    this.#maxBodySize = Object.values(origins).reduce((most, { action }) => Math.max(most, action.max_body_size), 1024);
  }

  forward(request: Request, path: string): Promise<Response> {
    const { promise, resolve } = Promise.withResolvers<Response>();
    const client = new DataClient(request, resolve, this.capacity, this.listener);
    const headers = request.headers.toJSON();
    try {
      const encoding = headers["content-encoding"];
      if (encoding && encoding !== "identity") {
        throw invalidRequest("unsupported_content_encoding", "send the request body uncompressed", 415);
      }
      const ticket = (client.ticket = this.capacity.enter(client));
      ticket.readBody(request, headers["content-length"], this.#maxBodySize, isMultipart(headers)).then(
        (body) => {
          if (!ticket.endUpload()) return;
          const { id } = client;
          const message = {
            kind: "request" as const,
            id,
            path,
            headers: JSON.stringify(headers),
            body,
            size: ticket.size,
          };
          this.pool.dispatch(message, client);
        },
        (error: unknown) => ticket.endUpload() && client.refuse(error),
      );
    } catch (error) {
      client.refuse(error);
    }
    return promise;
  }
}
