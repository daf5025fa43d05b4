import { fileURLToPath } from "node:url";
import pLimit from "p-limit";
import { RpcClient } from "../../pool/rpc.ts";
import type { Chunking } from "../chunk.ts";
import { unreadableDocument } from "../errors.ts";
import { MAX_PARSE_MS, MAX_PARSER_BYTES, MIB, overLimit } from "../extract/limits.ts";
import { readDocument, type Reading } from "../extract/read.ts";
import { fileTypeOf } from "../extract/registry.ts";

const ENTRY = fileURLToPath(new URL("../../../workers/parse.ts", import.meta.url));
const PROCESSES = Math.min(4, navigator.hardwareConcurrency);
const IDLE_MS = 10_000;
const MAX_INLINE_BYTES = MIB / 4;

interface Parser {
  child: Bun.Subprocess;
  rpc: RpcClient<{ readDocument: typeof readDocument }>;
  timer?: Timer;
}

/** Reads files in processes of their own, one file each at a time, so that a crash or a hang fails only that file. */
export class Parsers {
  readonly #turns = pLimit(PROCESSES);
  readonly #idle = new Set<Parser>();

  constructor(
    private readonly entry: string = ENTRY,
    private readonly timeoutMs: number = MAX_PARSE_MS,
  ) {}

  async read(name: string, bytes: Uint8Array, { chunk_size, chunk_overlap }: Chunking): Promise<Reading> {
    const chunking = { chunk_size, chunk_overlap };
    if (fileTypeOf(name).isPlain && bytes.length <= MAX_INLINE_BYTES) return readDocument(name, bytes, chunking);
    return this.#turns(async () => {
      const [parser = this.#start()] = this.#idle;
      this.#idle.delete(parser);
      this.#stopAfter(parser, this.timeoutMs);
      try {
        return await parser.rpc.call("readDocument", name, bytes, chunking);
      } finally {
        if (parser.timer) {
          this.#stopAfter(parser, IDLE_MS);
          this.#idle.add(parser);
        }
      }
    });
  }

  #start(): Parser {
    const rpc: Parser["rpc"] = new RpcClient((message) => child.send(message));
    // It reads files that others wrote, so it gets none of the gateway's credentials.
    const child = Bun.spawn([process.execPath, "--no-env-file", this.entry], {
      env: {},
      stdio: ["ignore", "ignore", "ignore"],
      ipc: (message) => rpc.receive(message),
      onExit: () => {
        this.#forget(parser);
        rpc.close(unreadableDocument(`crashed its parser, or needed more than ${MAX_PARSER_BYTES / MIB} MiB to read`));
      },
    });
    const parser: Parser = { child, rpc };
    return parser;
  }

  #stopAfter(parser: Parser, delayMs: number): void {
    clearTimeout(parser.timer);
    parser.timer = setTimeout(() => {
      this.#forget(parser);
      parser.rpc.close(overLimit(`took more than ${this.timeoutMs / 1000} s to read`));
      parser.child.kill("SIGKILL");
    }, delayMs);
  }

  #forget(parser: Parser): void {
    clearTimeout(parser.timer);
    parser.timer = undefined;
    this.#idle.delete(parser);
  }
}
