import { type AnyElysia, Elysia } from "elysia";
import type { LiveConfig } from "../../config/live.ts";
import { invalidRequest, unavailable } from "../../core/refusal.ts";
import { ResourceLease } from "../../pipeline/resources.ts";
import { digestOfName, digestOfOrigin, ENTRY_ID } from "../../policies/cache/key.ts";
import type { StateAccess } from "../../state/link.ts";

export function cacheRoutes(live: LiveConfig, state: StateAccess): AnyElysia {
  // `proxy.redis` never changes while the gateway runs, so its connection is kept.
  const resources = new ResourceLease();
  const everyOrigin = (): string[] => Object.keys(live.current.config.origins).map(digestOfOrigin);

  async function purge(originDigests: string[], pattern: string): Promise<{ purged: number }> {
    const { openCacheStores } = await import("../../policies/cache/stores.ts");
    let purged = 0;
    try {
      for (const origin of originDigests) {
        const stores = await openCacheStores({ settings: live.current.config, resources }, origin, 0, state);
        purged += await stores.answers.remove(pattern);
        await stores.questions.remove(pattern);
      }
    } catch {
      throw unavailable("cache_unavailable", "the cache's store did not answer, so entries may remain");
    }
    return { purged };
  }

  return new Elysia({ prefix: "/admin" })
    .delete("/cache", () => purge(everyOrigin(), "*"))
    .delete("/cache/origins/:origin", ({ params }) => purge([digestOfOrigin(params.origin)], "*"))
    .delete("/cache/projects/:project", ({ params }) => purge(everyOrigin(), `*.${digestOfName(params.project)}.*`))
    .delete("/cache/entries/:id", ({ params: { id } }) => {
      if (!ENTRY_ID.test(id)) throw invalidRequest("invalid_entry", "give the value of an x-sluice-cache-entry header");
      return purge(id.split(".", 1), id);
    });
}
