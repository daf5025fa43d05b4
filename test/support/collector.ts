import { parse } from "protobufjs";

// The fields of OTLP's trace request that the tests read, by their numbers in the protocol.
const TraceRequest = parse(`syntax = "proto3";
  message Request { repeated ResourceSpans resource_spans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
  message Resource { repeated Pair attributes = 1; }
  message ScopeSpans { repeated Span spans = 2; }
  message Span {
    bytes trace_id = 1; bytes span_id = 2; bytes parent_id = 4; string name = 5; int32 kind = 6;
    fixed64 start = 7; fixed64 end = 8; repeated Pair attributes = 9; Status status = 15;
  }
  message Status { int32 code = 3; }
  message Pair { string key = 1; Value value = 2; }
  message Value { oneof is { string text = 1; bool flag = 2; int32 whole = 3; double real = 4; } }
`).root.lookupType("Request");

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const fields = (pairs) => Object.fromEntries(pairs.map(({ key, value }) => [key, value[value.is]]));

/** An OTLP/HTTP collector on loopback. Set `answer` to make it fail or stall. */
export function startCollector() {
  const collector = {
    spans: [],
    posts: [],
    answer: (): Response | Promise<Response> => new Response(""),
    url: "",
    stop: () => void server.stop(true),
  };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const bytes = Buffer.from(await request.bytes());
      collector.posts.push({ path: new URL(request.url).pathname, headers: request.headers.toJSON(), bytes });
      for (const { resource, scopeSpans } of TraceRequest.decode(bytes).resourceSpans) {
        for (const span of scopeSpans.flatMap((scope) => scope.spans)) {
          collector.spans.push({
            traceId: hex(span.traceId),
            id: hex(span.spanId),
            parentId: hex(span.parentId),
            name: span.name,
            kind: ["", "internal", "server", "client"][span.kind],
            start: BigInt(String(span.start)),
            end: BigInt(String(span.end)),
            isError: span.status?.code === 2,
            attributes: fields(span.attributes),
            resource: fields(resource.attributes),
          });
        }
      }
      return collector.answer();
    },
  });
  collector.url = `http://127.0.0.1:${server.port}`;
  return collector;
}
