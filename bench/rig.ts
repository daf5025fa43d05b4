import { HEADLINE } from "./profiles.ts";
import type { Context, LoadRow, TargetName } from "./scenario.ts";
import { starters } from "./targets/registry.ts";
import type { Target } from "./targets/target.ts";

// A process that an earlier row has warmed has only the new row's own code left to compile.
const SHARE_OF_WARM_UP = { started: 1, reconfigured: 0.4, reused: 0.2 };

export function isSetUpAlike(one: LoadRow, other: LoadRow): boolean {
  const parts = ({ webhooks, model, config, setUp }: LoadRow): unknown[] => [
    JSON.stringify([webhooks, model]),
    config,
    setUp,
  ];
  return parts(one).every((part, at) => part === parts(other)[at]);
}

/** Keeps the targets running from one load row to the next, since starting and warming them takes most of a row's time. */
export class Rig implements AsyncDisposable {
  readonly #running = new Map<TargetName, { target: Target; row: LoadRow }>();

  constructor(readonly context: Context) {}

  /** A headline row is never measured on a process that had another configuration. */
  async stopUnfitFor(next: LoadRow): Promise<void> {
    for (const [name, { target, row }] of this.#running) {
      const isFit = isSetUpAlike(row, next) || (target.reconfigure && !HEADLINE.includes(next.name));
      if (!isFit) await this.#stop(name);
    }
  }

  /** A string is the reason why the target cannot be had. */
  async targetFor(name: TargetName, row: LoadRow): Promise<{ target: Target | string; shareOfWarmUp: number }> {
    const last = this.#running.get(name);
    if (last && isSetUpAlike(last.row, row)) return { target: last.target, shareOfWarmUp: SHARE_OF_WARM_UP.reused };
    if (last && (await last.target.reconfigure?.(row))) {
      last.row = row;
      return { target: last.target, shareOfWarmUp: SHARE_OF_WARM_UP.reconfigured };
    }
    await this.#stop(name);
    const target = await starters[name](row, this.context);
    if (typeof target !== "string") this.#running.set(name, { target, row });
    return { target, shareOfWarmUp: SHARE_OF_WARM_UP.started };
  }

  async #stop(name: TargetName): Promise<void> {
    await this.#running.get(name)?.target[Symbol.asyncDispose]();
    this.#running.delete(name);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const name of this.#running.keys()) await this.#stop(name);
  }
}
