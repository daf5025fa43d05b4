import type { Usage } from "../core/reply.ts";

const INPUT_TOKENS = /"(?:prompt|input)_tokens":\s*(\d{1,15})(?!\d)/;
const OUTPUT_TOKENS = /"(?:completion|output)_tokens":\s*(\d{1,15})(?!\d)/;

/** Reads token counts without parsing the answer. Inside a JSON string the quotes would be escaped, so text cannot match. */
export function usageIn(json: string): Usage | undefined {
  // Searching forwards is many times quicker, and most events and media have no counts.
  if (!json.includes('"usage":')) return undefined;
  // A response repeats the caller's metadata and tools, which may have a key of the same name.
  for (let end = json.length, start; end > 0 && (start = json.lastIndexOf('"usage":', end - 1)) >= 0; end = start) {
    const usage = json.slice(start, Math.min(end, start + 1024));
    const input = INPUT_TOKENS.exec(usage)?.[1];
    const output = OUTPUT_TOKENS.exec(usage)?.[1];
    if (input || output) return { input: Number(input ?? 0), output: Number(output ?? 0) };
  }
  return undefined;
}
