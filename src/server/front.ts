import { Elysia } from "elysia";
import type { Config } from "../config/schema.ts";
import { clientLeft, invalidRequest, Refusal } from "../core/refusal.ts";
import { isMultipart } from "../dialects/read-request.ts";
import { dialects } from "../dialects/registry.ts";
import type { WorkerPool } from "../pool/pool.ts";
import { refuse } from "../pool/unserved.ts";
import { Capacity, type Ticket } from "./capacity.ts";
import { IDLE_SECONDS, listen, type Listener, newRequestId } from "./listener.ts";

type Server = Bun.Server<unknown>;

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
      .get("/v1/models", ({ request, server }) => this.forward(request, server, "/v1/models"))
      .get("/v1/models/*", ({ request, server, path }) => this.forward(request, server, path))
      .all(
        "/*",
        () =>
          refuse(invalidRequest("unknown_endpoint", "Sluice does not serve this method and path", 404), newRequestId()),
        {
          parse: "none",
        },
      );
    for (const path of dialects.keys()) {
      app.post(path, ({ request, server }) => this.forward(request, server, path), { parse: "none" });
    }
    this.listener = listen(app, config.proxy.bind_address, config.proxy.http_bind_port, config.proxy.tls);
  }

  /** The front knows only the largest limit; a worker applies the origin's own. */
  configure({ origins }: Config): void {
    this.#maxBodySize = Object.values(origins).reduce((most, { action }) => Math.max(most, action.max_body_size), 1024);
  }

  async forward(request: Request, server: Server | null, path: string): Promise<Response> {
    const id = newRequestId();
    const headers = request.headers.toJSON();
    let ticket: Ticket | undefined;
    let body: string | Uint8Array;
    try {
      const encoding = headers["content-encoding"];
      if (encoding && encoding !== "identity") {
        throw invalidRequest("unsupported_content_encoding", "send the request body uncompressed", 415);
      }
      ticket = this.capacity.enter();
      body = await ticket.readBody(request, headers["content-length"], this.#maxBodySize, isMultipart(headers));
    } catch (error) {
      ticket?.release();
      return refuse(error instanceof Refusal ? error : clientLeft(), id);
    }
    // From here the deadlines are the route's own: a model may think in silence for minutes.
    server?.timeout(request, 0);
    const message = { kind: "request" as const, id, path, headers: JSON.stringify(headers), body, size: ticket.size };
    const onOver = (): void => {
      // Bun keeps the setting for the connection, which would then stay open for ever.
      server?.timeout(request, IDLE_SECONDS);
      ticket.release();
    };
    return this.pool.dispatch(message, { signal: request.signal, budget: this.capacity, onOver });
  }
}
