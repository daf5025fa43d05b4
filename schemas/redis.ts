import { type Static, type TArray, type TOptional, type TString, Type } from "@sinclair/typebox";
import { Credential, Name, Strict } from "./shapes.ts";

function RedisUrl(description: string): TString {
  return Type.String({ "x-url": "redis", description });
}

function Nodes(description: string): TArray<TString> {
  return Type.Array(RedisUrl(description), { minItems: 1 });
}

function PemFile(description: string): TOptional<TString> {
  return Type.Optional(Type.String({ minLength: 1, description: `The absolute path of ${description}, as PEM.` }));
}

/** How to reach a Redis. Exactly one of `url`, `sentinel` and `cluster` says where it is. */
export const REDIS_FIELDS = {
  url: Type.Optional(RedisUrl("One server: `redis[s]://[user:password@]host[:port][/database]`.")),
  sentinel: Type.Optional(
    Strict({
      master: Name({ description: "The name that the sentinels monitor." }),
      nodes: Nodes("A sentinel. Credentials and `rediss://` here are for the sentinels, not the master."),
      password: Type.Optional(Credential({ description: "Of the sentinels." })),
    }),
  ),
  cluster: Type.Optional(Strict({ nodes: Nodes("A node to discover the cluster from.") })),
  username: Type.Optional(Name({ description: "An ACL user." })),
  password: Type.Optional(Credential()),
  tls: Type.Optional(
    Strict(
      {
        ca_file: PemFile("the authority to trust in place of the system's"),
        cert_file: PemFile("a client certificate"),
        key_file: PemFile("the client certificate's key"),
        server_name: Type.Optional(Name({ description: "The name on the server's certificate, if not its host." })),
      },
      { description: "Turns TLS on, as a `rediss://` URL does. The server's certificate is always checked." },
    ),
  ),
  key_prefix: Type.String({
    default: "sluice:",
    pattern: "^[\\w.:-]*$",
    description: "Starts every key and channel, so that several fleets can share a Redis.",
  }),
  timeout_ms: Type.Integer({
    minimum: 10,
    maximum: 60_000,
    default: 2000,
    description: "A connection attempt or a request's command fails after this long.",
  }),
};

export const RedisSchema = Strict(REDIS_FIELDS, {
  description: "Makes this host one of a fleet, whose shared state is kept in this Redis.",
});

export type RedisConfig = Static<typeof RedisSchema>;
