import type { Usage } from "../core/reply.ts";

const INPUT_TOKENS = /"(?:prompt|input)_tokens":\s*(\d+)/;
const OUTPUT_TOKENS = /"(?:completion|output)_tokens":\s*(\d+)/;

/** Reads token counts without parsing the answer. Inside a JSON string the quotes would be escaped, so text cannot match. */
export function usageIn(json: string): Usage | undefined {
  const start = json.lastIndexOf('"usage":');
  if (start < 0) return undefined;
  const usage = json.slice(start, start + 1024);
  const input = INPUT_TOKENS.exec(usage)?.[1];
  const output = OUTPUT_TOKENS.exec(usage)?.[1];
  return input || output ? { input: Number(input ?? 0), output: Number(output ?? 0) } : undefined;
}
