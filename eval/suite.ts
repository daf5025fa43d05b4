import { join } from "node:path";

export interface SuiteContext {
  /** The folder that holds the labelled sets. */
  data: string;
  /** An OpenAI-compatible embeddings endpoint, for the suites that can use one. */
  embedder?: { baseUrl: string; model: string; apiKey?: string | undefined } | undefined;
}

/** The default export of each file in `suites/`. It prints its own tables. */
export type Suite = (context: SuiteContext) => Promise<void>;

export async function readRows<Row>(data: string, file: string): Promise<Row[]> {
  return Bun.JSONL.parse(await Bun.file(join(data, file)).text()) as Row[];
}

export function percent(part: number, whole: number): string {
  return `${((100 * part) / whole).toFixed(1)}% (${part}/${whole})`;
}
