import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";

const NAME = "sluice:limits";
// Room for 131,072 keys. A page takes memory only once a key on it is used.
const BYTES = 4 * 1024 * 1024;

/** Call on the main thread before the first worker starts. The counts then outlast every worker and every config. */
export function shareLimitMemory(): void {
  setEnvironmentData(NAME, new SharedArrayBuffer(BYTES) as never);
}

export function limitMemory(): BigInt64Array {
  const memory: unknown = getEnvironmentData(NAME);
  if (!(memory instanceof SharedArrayBuffer)) throw new Error("this worker was started before shareLimitMemory");
  return new BigInt64Array(memory);
}
