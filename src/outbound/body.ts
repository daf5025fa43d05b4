import { OutboundFailure } from "./failure.ts";
import { Holding, SMALL_BODY_BYTES } from "./holding.ts";

/** Reads a whole body, and stops as soon as it passes `limit` bytes after decompression. */
export function readBytes(response: Response, limit: number): Promise<Uint8Array> {
  return isKnownToBeSmall(response, limit) ? response.bytes() : readCounting(response, limit);
}

export function readText(response: Response, limit: number): Promise<string> {
  return isKnownToBeSmall(response, limit) ? response.text() : readCounting(response, limit).then(String);
}

/** An unread body keeps its connection. */
export function discard(response: Response): void {
  response.body?.cancel().catch(() => {});
}

function isKnownToBeSmall({ headers }: Response, limit: number): boolean {
  const length = headers.get("content-length");
  return length !== null && Number(length) <= Math.min(limit, SMALL_BODY_BYTES) && !headers.has("content-encoding");
}

async function readCounting(response: Response, limit: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  using holding = new Holding();
  for await (const chunk of response.body ?? []) {
    if (holding.size + chunk.length > limit) throw new OutboundFailure("oversize");
    holding.add(chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, holding.size);
}
