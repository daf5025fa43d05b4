import { type Static, Type } from "@sinclair/typebox";
import { RedisSchema } from "./redis.ts";
import { Choice, Credential, HttpUrl, Name, Strict, Tagged } from "./shapes.ts";

const MEBIBYTE = 1024 * 1024;

export const SecretBackendSchema = Tagged("type", [
  Strict({
    type: Type.Literal("local"),
    name: Name(),
    entries: Type.Record(Type.String(), Credential(), { description: "Secret values by name." }),
  }),
  Strict({
    type: Type.Literal("file"),
    name: Name(),
    path: Type.String({ description: "A YAML or JSON map of names to values, relative to the config file." }),
    format: Type.Optional(Choice(["yaml", "json"])),
  }),
]);

const OtelSchema = Strict(
  {
    endpoint: HttpUrl({ description: "An OTLP/HTTP collector. With no path, `/v1/traces` is added." }),
    headers: Type.Record(Type.String(), Credential(), { default: {}, description: "Sent with each export." }),
    service_name: Name({ default: "sluice" }),
    sample_ratio: Type.Number({
      minimum: 0,
      maximum: 1,
      default: 1,
      description: "The share of requests traced, of those that bring no `traceparent`.",
    }),
  },
  { description: "Exports a trace of each request over OTLP. Spans hold no content." },
);

const TlsSchema = Strict(
  {
    cert_file: Type.String({
      description: "The PEM certificate, then its intermediates. Relative to the config file.",
    }),
    key_file: Type.String({ description: "Its PEM private key, without a passphrase. Relative to the config file." }),
  },
  { description: "Serves HTTPS on this port, in place of HTTP. The files are read at start." },
);

export const ProxySchema = Strict(
  {
    http_bind_port: Type.Integer({ minimum: 0, maximum: 65535, default: 8080, description: "0 picks a free port." }),
    bind_address: Type.String({
      default: "127.0.0.1",
      description: "Beyond loopback, every origin must set `authentication`.",
    }),
    tls: Type.Optional(TlsSchema),
    workers: Type.Optional(
      Type.Integer({ minimum: 1, maximum: 64, description: "Request workers. Default: cores - 1, from 1 to 8." }),
    ),
    data_dir: Type.String({ default: ".sluice", description: "Stored state, relative to the config file." }),
    log_level: Choice(["debug", "info", "warn", "error", "silent"], { default: "info" }),
    max_in_flight: Type.Integer({
      minimum: 1,
      default: 16384,
      description: "Requests and open streams held at once. One more gets 503.",
    }),
    max_bytes_in_flight: Type.Integer({
      minimum: 1024,
      default: 256 * MEBIBYTE,
      description: "Bytes of requests and large answers held at once. More gets 503.",
    }),
    worker_timeout_ms: Type.Integer({
      minimum: 100,
      default: 10_000,
      description: "A worker that answers no heartbeat for this long is replaced.",
    }),
    drain_timeout_ms: Type.Integer({
      minimum: 0,
      default: 30_000,
      description: "How long SIGTERM waits for requests in flight.",
    }),
    admin: Strict(
      {
        port: Type.Integer({ minimum: 0, maximum: 65535, default: 9090 }),
        bind_address: Type.String({ default: "127.0.0.1" }),
        tls: Type.Optional(TlsSchema),
        token: Type.Optional(Credential({ description: "Default: generated, and kept in `data_dir/admin-token`." })),
      },
      { default: {} },
    ),
    redis: Type.Optional(RedisSchema),
    otel: Type.Optional(OtelSchema),
    secrets: Strict({ backends: Type.Array(SecretBackendSchema, { default: [] }) }, { default: {} }),
  },
  { default: {}, description: "Settings of this host. A change needs a restart, except under `secrets`." },
);

export type ProxyConfig = Static<typeof ProxySchema>;
export type TlsConfig = Static<typeof TlsSchema>;
export type OtelConfig = Static<typeof OtelSchema>;
export type SecretBackend = Static<typeof SecretBackendSchema>;
