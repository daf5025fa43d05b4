import { OutboundFailure } from "./failure.ts";

/** Reads a whole body, and stops as soon as it passes `limit` bytes after decompression. */
export function readBytes(response: Response, limit: number): Promise<Uint8Array> {
  return isKnownToFit(response, limit) ? response.bytes() : readCounting(response, limit);
}

export function readText(response: Response, limit: number): Promise<string> {
  return isKnownToFit(response, limit) ? response.text() : readCounting(response, limit).then(String);
}

/** An unread body keeps its connection. */
export function discard(response: Response): void {
  response.body?.cancel().catch(() => {});
}

function isKnownToFit({ headers }: Response, limit: number): boolean {
  const length = headers.get("content-length");
  return length !== null && Number(length) <= limit && !headers.has("content-encoding");
}

async function readCounting(response: Response, limit: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > limit) throw new OutboundFailure("oversize");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}
