/** Calls to the state actor and their results, each batch as one flat list, which Bun copies without serialising. */
import type { CallMessage, ResultMessage } from "../pool/rpc.ts";

export type FlatBatch = unknown[];

export function packCalls(calls: CallMessage[]): FlatBatch {
  const flat: FlatBatch = [];
  for (const { id, method, args } of calls) flat.push(id, method, args.length, ...args);
  return flat;
}

export function unpackCalls(flat: FlatBatch): CallMessage[] {
  const calls: CallMessage[] = [];
  for (let next = 0; next < flat.length;) {
    const [id, method, count] = [flat[next++] as number, flat[next++] as string, flat[next++] as number];
    calls.push({ kind: "call", id, method, args: flat.slice(next, (next += count)) });
  }
  return calls;
}

export function packResults(results: ResultMessage[]): FlatBatch {
  const flat: FlatBatch = [];
  for (const { id, value, refusal } of results) flat.push(id, value, refusal);
  return flat;
}

export function unpackResults(flat: FlatBatch): ResultMessage[] {
  const results: ResultMessage[] = [];
  for (let next = 0; next < flat.length;) {
    results.push({ kind: "result", id: flat[next++], value: flat[next++], refusal: flat[next++] } as ResultMessage);
  }
  return results;
}
