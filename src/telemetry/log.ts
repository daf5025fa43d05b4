import pino, { type Logger } from "pino";

const INFO = pino.levels.values.info as number;

let writeLine: (line: string) => unknown = (line) => process.stdout.write(line);

/** This thread's logger. Give it names, counts and causes: never an error object, a header or a body. */
export const log: Logger = pino(
  { base: null, formatters: { level: (level) => ({ level }) } },
  { write: (line: string): void => void writeLine(line) },
);

/** For a line on the path of every request, which brings its own `level`, `time` and `msg`: pino takes four times as long. */
export function writeWholeLine(line: { level: "info"; time: number; msg: string }): void {
  if (log.levelVal <= INFO) writeLine(`${JSON.stringify(line)}\n`);
}

export function sendLogsTo(write: (line: string) => unknown): void {
  writeLine = write;
}

/** An unexpected error's class and place. Its message is left out, as it may quote a request. */
export function describeError(error: unknown): { error: string; at?: string } {
  if (!(error instanceof Error)) return { error: typeof error };
  const frames = error.stack?.replace(error.message, "").match(/[\w.-]+\.[jt]sx?:\d+/g);
  return { error: error.name, at: frames?.slice(0, 4).join(" < ") };
}
