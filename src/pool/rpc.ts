/** Typed calls between threads, for all but requests and their answers. */
import { internalError, Refusal } from "../core/refusal.ts";
import { describeError, log } from "../telemetry/log.ts";

export interface CallMessage {
  kind: "call";
  id: number;
  method: string;
  args: unknown[];
}

export interface ResultMessage {
  kind: "result";
  id: number;
  value?: unknown;
  refusal?: ConstructorParameters<typeof Refusal>;
}

type Arguments<Method> = Method extends (...args: infer Args) => unknown ? Args : never;
type Result<Method> = Method extends (...args: never[]) => infer Value ? Awaited<Value> : never;

export class RpcClient<Api> {
  readonly #pending = new Map<number, PromiseWithResolvers<never>>();
  #lastId = 0;
  #closed: Refusal | undefined;

  constructor(private readonly send: (message: CallMessage) => void) {}

  /** Rejects with the Refusal that the other side threw. Any other error arrives as an internal one. */
  call<Name extends keyof Api & string>(method: Name, ...args: Arguments<Api[Name]>): Promise<Result<Api[Name]>> {
    if (this.#closed) return Promise.reject(this.#closed);
    const pending = Promise.withResolvers<never>();
    this.#pending.set(++this.#lastId, pending);
    this.send({ kind: "call", id: this.#lastId, method, args });
    return pending.promise;
  }

  receive({ id, value, refusal }: ResultMessage): void {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if (refusal) pending?.reject(new Refusal(...refusal));
    else pending?.resolve(value as never);
  }

  close(reason: Refusal): void {
    this.#closed = reason;
    for (const pending of this.#pending.values()) pending.reject(reason);
    this.#pending.clear();
  }
}

/** Starts the method at once, so that calls take effect in the order they were sent. */
export async function answerCall(api: object, { id, method, args }: CallMessage): Promise<ResultMessage> {
  try {
    return { kind: "result", id, value: await Reflect.get(api, method).apply(api, args) };
  } catch (error) {
    if (!(error instanceof Refusal)) log.error({ method, ...describeError(error) }, "a call between threads failed");
    const { status, type, code, message, headers } = error instanceof Refusal ? error : internalError();
    return { kind: "result", id, refusal: [status, type, code, message, headers] };
  }
}
