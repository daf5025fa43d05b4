import { setDeadline } from "./deadlines.ts";

/** The promise's value, or undefined when the time is up. */
export function within<Value>(timeoutMs: number, promise: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    const deadline = setDeadline({ cancel: () => resolve(undefined) }, timeoutMs, performance.now());
    promise.then(
      (value) => (deadline.clear(), resolve(value)),
      (error: unknown) => (deadline.clear(), reject(error)),
    );
  });
}
