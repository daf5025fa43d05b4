import pino from "pino";
import { counter } from "./metrics.ts";

const MAX_BACKLOG_BYTES = 16 * 1024 * 1024;
const dropped = counter("log_writes_dropped_total", "Batches of log lines dropped because stdout was not read.", []);

export interface LogSink {
  write(lines: string): void;
  /** Resolves when the backlog is written, or after a second if stdout is stuck. */
  flush(): Promise<void>;
}

/** The process's one writer to stdout, so that lines never interleave. A stuck reader costs lines, not requests. */
export function openLogSink(): LogSink {
  const stream = pino.destination({ dest: 1, sync: false, maxLength: MAX_BACKLOG_BYTES, maxWrite: 1024 * 1024 });
  stream.on("drop", () => dropped.of().inc());
  stream.on("error", () => dropped.of().inc());
  return {
    write: (lines) => void stream.write(lines),
    flush: () =>
      new Promise((resolve) => {
        stream.once("drain", resolve);
        stream.write("");
        // pino would otherwise write the backlog synchronously at exit, and wait for ever.
        setTimeout(() => resolve(void stream.destroy()), 1000).unref();
      }),
  };
}
