import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";
import { eventually } from "./patience.ts";

/** A Redis on loopback whose port and data outlast `kill`. */
export class RedisServer {
  readonly url: string;
  readonly #dir = mkdtempSync(join(tmpdir(), "sluice-soak-redis-"));
  readonly #command: string[];
  #child: Bun.Subprocess | undefined;

  constructor(program: string) {
    using vacant = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
    this.url = `redis://127.0.0.1:${vacant.port}`;
    const settings = { bind: "127.0.0.1", port: `${vacant.port}`, dir: this.#dir, appendonly: "yes", save: "" };
    this.#command = [program, ...Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value])];
  }

  async start(): Promise<void> {
    this.#child = Bun.spawn(this.#command, { stdout: "ignore" });
    if (!(await eventually(() => this.keys()))) throw new Error("Redis did not start");
  }

  /** Undefined while it is down. */
  async keys(): Promise<string[] | undefined> {
    const client = new Redis(this.url, { retryStrategy: null }).on("error", () => {});
    const keys = await client.keys("*").catch(() => undefined);
    client.disconnect();
    return keys;
  }

  async kill(): Promise<void> {
    this.#child?.kill("SIGKILL");
    await this.#child?.exited;
  }

  stop(): void {
    void this.kill();
    rmSync(this.#dir, { recursive: true, force: true, maxRetries: 3 });
  }
}
