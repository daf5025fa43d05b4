import { unavailable } from "../core/refusal.ts";
import { RpcClient } from "../pool/rpc.ts";
import { ConfigError } from "./problems.ts";
import { runTextJob, type TextJobs } from "./text-jobs.ts";

const ENTRY = new URL("../../workers/config.ts", import.meta.url);
/** Up to this length, a job takes a few milliseconds, far less than starting a thread. */
const INLINE_CHARS = 8192;
const IDLE_MS = 5000;

class TextThread {
  readonly #worker = new Worker(ENTRY);
  readonly #rpc = new RpcClient<{ runTextJob: typeof runTextJob }>((message) => this.#worker.postMessage(message));
  #jobs = 0;
  #idle: Timer | undefined;

  constructor() {
    this.#worker.onmessage = ({ data }): void => this.#rpc.receive(data);
    for (const event of ["error", "close"]) this.#worker.addEventListener(event, () => this.#stop());
  }

  run(name: keyof TextJobs, args: unknown[]): Promise<ReturnType<typeof runTextJob>> {
    clearTimeout(this.#idle);
    this.#jobs++;
    return this.#rpc.call("runTextJob", name, args).finally(() => {
      if (--this.#jobs === 0) this.#idle = setTimeout(() => this.#stop(), IDLE_MS).unref();
    });
  }

  #stop(): void {
    if (thread === this) thread = undefined;
    this.#worker.terminate();
    this.#rpc.close(unavailable("worker_lost", "the worker that reads the config stopped"));
  }
}

let thread: TextThread | undefined;

/** Runs a job, and for a long text on a thread of its own, so that the front goes on relaying. */
export async function textJob<Name extends keyof TextJobs>(
  name: Name,
  ...args: Parameters<TextJobs[Name]>
): Promise<ReturnType<TextJobs[Name]>> {
  const isLong = args.some((arg) => typeof arg === "string" && arg.length > INLINE_CHARS);
  const { value, problems } = isLong ? await (thread ??= new TextThread()).run(name, args) : runTextJob(name, args);
  if (problems) throw new ConfigError(problems);
  return value as ReturnType<TextJobs[Name]>;
}
