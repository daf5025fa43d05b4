// Past its 16 kB send buffer, Bun writes a plain body's headers a few bytes at a time, which triples the cost.
const SEND_BUFFER_BYTES = 15 * 1024;

// The socket takes an answer of about this size at once.
const SLICE_BYTES = 256 * 1024;

export interface ByteBudget {
  /** Throws a 503 when there is no room. */
  charge(size: number, held: number): void;
  refund(size: number): void;
}

/** The body of a buffered answer. A large one counts against the budget until its client has read it or left. */
export function wholeBody(
  text: string,
  client: { budget: ByteBudget; signal: AbortSignal },
): string | ReadableStream<Uint8Array> {
  if (text.length * 3 < SEND_BUFFER_BYTES) return text;
  const size = Buffer.byteLength(text);
  const { budget, signal } = client;
  if (size < SEND_BUFFER_BYTES || signal.aborted) return text;
  let charged = size > SLICE_BYTES ? size : 0;
  if (charged) budget.charge(charged, 0);
  return inSlices(Buffer.from(text), signal, () => {
    budget.refund(charged);
    charged = 0;
  });
}

function inSlices(bytes: Uint8Array, signal: AbortSignal, onOver: () => void): ReadableStream<Uint8Array> {
  let offset = 0;
  signal.addEventListener("abort", onOver);
  const sendSlice = (controller: ReadableStreamDefaultController<Uint8Array>): void => {
    controller.enqueue(bytes.subarray(offset, (offset += SLICE_BYTES)));
    if (offset < bytes.length) return;
    controller.close();
    onOver();
  };
  return new ReadableStream({ start: sendSlice, pull: sendSlice, cancel: onOver });
}
