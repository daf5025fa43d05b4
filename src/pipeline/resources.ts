import type { Resources } from "../core/deployment.ts";
import { describeError, log } from "../telemetry/log.ts";

interface Held {
  resource: unknown;
  dispose: (() => unknown) | undefined;
  leases: number;
}

const held = new Map<string, Held>();

/** One deployment's share of this thread's long-lived resources. */
export class ResourceLease implements Resources {
  readonly #keys = new Set<string>();

  use<Resource>(key: string, create: () => Resource, dispose?: (resource: Resource) => unknown): Resource {
    let entry = held.get(key);
    if (!entry) {
      const resource = create();
      entry = { resource, dispose: dispose && ((): unknown => dispose(resource)), leases: 0 };
      held.set(key, entry);
    }
    if (!this.#keys.has(key)) entry.leases++;
    this.#keys.add(key);
    return entry.resource as Resource;
  }

  release(): void {
    for (const key of this.#keys) {
      const entry = held.get(key) as Held;
      if (--entry.leases > 0) continue;
      held.delete(key);
      Promise.try(() => entry.dispose?.()).catch((error) =>
        log.warn(describeError(error), "a resource failed to close"),
      );
    }
    this.#keys.clear();
  }
}
