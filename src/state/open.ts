import type { BuildContext } from "../core/deployment.ts";
import { type ClaimHome, ClaimStore, type Space } from "./claim-store.ts";
import { type StateAccess, stateLink } from "./link.ts";
import type { QuestionIndex } from "./question-index.ts";

export type StoreContext = Pick<BuildContext, "settings" | "resources">;

function actorHome(state: StateAccess, { name, maxBytes }: Space): ClaimHome {
  return {
    get: (key) => state.rpc.call("get", name, key),
    take: (key, holder, note) => state.rpc.call("take", name, key, holder, note),
    renew: (key, holder) => state.rpc.call("renew", name, key, holder),
    settle: (key, holder, value, ttlMs, ageMs) =>
      state.rpc.call("settle", name, key, holder, value, ttlMs, maxBytes, ageMs),
    pause: (key) => state.rpc.call("pause", name, key),
    remove: (pattern) => state.rpc.call("remove", name, pattern),
  };
}

/** On the Redis of `proxy.redis`, else in the state actor. Call while building. The front gives its own `state`. */
export async function openClaimStore(
  { settings, resources }: StoreContext,
  space: Space,
  state: StateAccess = stateLink,
): Promise<ClaimStore> {
  const { redis } = settings.proxy;
  if (!redis) return new ClaimStore(actorHome(state, space));
  const { useRedis } = await import("../stores/redis/connection.ts");
  const { RedisClaimHome } = await import("../stores/redis/claim-home.ts");
  return new ClaimStore(new RedisClaimHome(useRedis(resources, redis), space));
}

export async function openQuestionIndex(
  { settings, resources }: StoreContext,
  space: string,
  state: StateAccess = stateLink,
): Promise<QuestionIndex> {
  const { redis } = settings.proxy;
  if (redis) {
    const { useRedis } = await import("../stores/redis/connection.ts");
    const { RedisQuestionIndex } = await import("../stores/redis/question-index.ts");
    return new RedisQuestionIndex(useRedis(resources, redis), space);
  }
  return {
    add: (question, ttlMs, limit) => state.rpc.call("addQuestion", space, question, ttlMs, limit),
    similar: (partition, vector, floor) => state.rpc.call("similarQuestions", space, partition, vector, floor),
    remove: (pattern) => state.rpc.call("removeQuestions", space, pattern),
  };
}
