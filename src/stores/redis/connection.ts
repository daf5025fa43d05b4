/** The one way to Redis. Import it lazily: it loads ioredis. */
import { REDIS_FIELDS, type RedisConfig } from "../../../schemas/redis.ts";
import type { Resources } from "../../core/deployment.ts";
import { log } from "../../telemetry/log.ts";
import { createClient, databaseOf, type RedisClient } from "./client.ts";

export type Argument = string | number | Buffer;

export interface Script {
  readonly source: string;
  readonly sha: string;
}

export function lua(source: string): Script {
  return { source, sha: Bun.SHA1.hash(source, "hex") };
}

/** Any texts as one part of a key: they cannot be confused with others, nor act as a hash tag or query syntax. */
export function keyPart(...texts: string[]): string {
  return Bun.SHA256.hash(JSON.stringify(texts), "base64url");
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

/** This thread's connection to a Redis, shared by all who ask for the same, and closed when no config does. */
export function useRedis(resources: Resources, config: RedisConfig, commandTimeoutMs?: number): RedisConnection {
  const settings = Object.keys(REDIS_FIELDS).map((field) => config[field as keyof RedisConfig]);
  return resources.use(
    `redis:${keyPart(JSON.stringify([settings, commandTimeoutMs]))}`,
    () => new RedisConnection(config, commandTimeoutMs),
    (connection) => connection.close(),
  );
}

/**
 * Connects in the background, and again whenever the server was lost. Commands wait for the first attempt only; after
 * that they reject at once while Redis is away, and are never sent twice to a single server or a Sentinel master.
 *
 * Replies have ioredis's legacy shapes over RESP3: a map is a flat list. Its errors carry the command's arguments, so
 * log them only through `describeError`.
 */
export class RedisConnection {
  readonly id = crypto.randomUUID();
  /** For libraries that take an ioredis client. Give them names from `key`: it adds no prefix. */
  readonly client: RedisClient;
  readonly #subscribers = new Set<RedisClient>();
  #starting: Promise<void> | undefined;

  constructor(
    private readonly config: RedisConfig,
    commandTimeoutMs: number = config.timeout_ms,
  ) {
    this.client = createClient(config, commandTimeoutMs);
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, config.timeout_ms);
    for (const event of ["ready", "close", "end"]) this.client.once(event, () => resolve());
    this.#starting = promise.then(() => {
      clearTimeout(timer);
      this.#starting = undefined;
    });
    logOutages(this.client);
  }

  /** The search module indexes database 0 only, and Sluice does not use it on a cluster. */
  get canHoldSearchIndexes(): boolean {
    return !this.config.cluster && databaseOf(this.config) === 0;
  }

  /** A key or a channel. Keys with the same `tag` are on one node of a cluster, so a script may use them together. */
  key(tag: string, rest: string = ""): string {
    return `${this.config.key_prefix}{${tag}}:${rest}`;
  }

  async call<Reply>(command: string, ...args: Argument[]): Promise<Reply> {
    if (this.#starting) await this.#starting;
    return this.client.call(command, args) as Promise<Reply>;
  }

  /** As `call`, with every string of the reply as a Buffer. */
  async callForBytes<Reply>(command: string, ...args: Argument[]): Promise<Reply> {
    if (this.#starting) await this.#starting;
    return this.client.callBuffer(command, args) as Promise<Reply>;
  }

  /** Runs a script atomically. `key` is its `KEYS[1]`; any other key that it touches must have the same tag. */
  async run<Reply>(script: Script, key: string, args: Argument[] = [], as: "text" | "bytes" = "text"): Promise<Reply> {
    if (this.#starting) await this.#starting;
    const send = (command: string, body: string): Promise<Reply> =>
      this.client[as === "text" ? "call" : "callBuffer"](command, [body, 1, key, ...args]) as Promise<Reply>;
    return send("evalsha", script.sha).catch((error: Error) => {
      if (error.message.startsWith("NOSCRIPT")) return send("eval", script.source);
      throw error;
    });
  }

  async hasCommand(name: string): Promise<boolean> {
    const [description] = await this.call<unknown[]>("command", "INFO", name);
    return Boolean(description);
  }

  /**
   * Listens on a connection of its own until the returned function is called. Messages sent while it was away are
   * lost, so `onSubscribed` runs each time it starts to listen: catch up there.
   */
  subscribe(channel: string, onMessage: (message: string) => void, onSubscribed: () => void = () => {}): () => void {
    const subscriber = createClient(this.config, this.config.timeout_ms);
    const listen = (): void => void subscriber.subscribe(channel).then(onSubscribed, () => {});
    // A subscriber only reads, so without traffic it would never notice a server that went silent.
    const heartbeat = setInterval(() => subscriber.ping().catch(() => {}), 5000).unref();
    subscriber.on("ready", listen).on("message", (_channel: string, message: string) => onMessage(message));
    subscriber.on("end", () => clearInterval(heartbeat));
    logOutages(subscriber);
    this.#subscribers.add(subscriber);
    return (): void => {
      clearInterval(heartbeat);
      this.#subscribers.delete(subscriber);
      subscriber.disconnect();
    };
  }

  close(): void {
    for (const client of [this.client, ...this.#subscribers]) client.disconnect();
  }
}

/** Once for each outage, with only the error's code, such as ECONNREFUSED or WRONGPASS. */
function logOutages(client: RedisClient): void {
  let isDown = false;
  client.on("error", (error: NodeJS.ErrnoException) => {
    const cause = error.code ?? /^[A-Z]{3,}\b/.exec(error.message)?.[0] ?? error.name;
    if (!isDown) log.warn({ cause }, "Redis is unreachable");
    isDown = true;
  });
  client.on("ready", () => {
    if (isDown) log.info("Redis is reachable again");
    isDown = false;
  });
}
