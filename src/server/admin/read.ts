import { invalidRequest, type Refusal } from "../../core/refusal.ts";
import { readBytes } from "../../outbound/body.ts";
import { OutboundFailure } from "../../outbound/failure.ts";

export const RAW = { parse: "none" } as const;

export async function readBody(request: Request, limit: number, tooLarge: () => Refusal): Promise<Uint8Array> {
  try {
    return await readBytes(new Response(request.body), limit);
  } catch (error) {
    throw error instanceof OutboundFailure ? tooLarge() : error;
  }
}

/** A misspelt switch is refused: `?dryrun` must not delete. */
export function switchOf(request: Request, name: string, byDefault: boolean): boolean {
  const given = [...new URL(request.url).searchParams];
  if (given.some(([key, value]) => key !== name || !/^(true|false)$/.test(value)))
    throw invalidRequest("invalid_query", `the only query here is ${name}=true or ${name}=false`);
  return given[0] ? given[0][1] === "true" : byDefault;
}
