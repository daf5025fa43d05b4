import type { Context, LoadRow } from "../scenario.ts";

/** Something that answers a load row. */
export interface Target extends AsyncDisposable {
  url: string;
  /** Absent for the mock called directly. */
  pid?: number;
  headers?: Record<string, string>;
  /** Sets the running process up for another row. False if that takes a restart. */
  reconfigure?(row: LoadRow): Promise<boolean>;
}

/** Gives a string, the reason, when the target is not installed. */
export type StartTarget = (row: LoadRow, context: Context) => Promise<Target | string>;

export function webhookUrls(row: LoadRow, { mock }: Context, phase: "input" | "output"): string[] {
  return (row.webhooks?.[phase] ?? []).map((delayMs, index) => mock.webhookUrl(delayMs, index));
}
