import pino, { type Logger } from "pino";

let writeLine: (line: string) => unknown = (line) => process.stdout.write(line);

/** This thread's logger. Give it names, counts and causes: never an error object, a header or a body. */
export const log: Logger = pino(
  { base: null, formatters: { level: (level) => ({ level }) } },
  { write: (line: string): void => void writeLine(line) },
);

export function sendLogsTo(write: (line: string) => unknown): void {
  writeLine = write;
}

/** An unexpected error's class and place. Its message is left out, as it may quote a request. */
export function describeError(error: unknown): { error: string; at?: string } {
  if (!(error instanceof Error)) return { error: typeof error };
  const frames = error.stack?.replace(error.message, "").match(/[\w.-]+\.[jt]sx?:\d+/g);
  return { error: error.name, at: frames?.slice(0, 4).join(" < ") };
}
