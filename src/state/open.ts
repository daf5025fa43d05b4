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
    settle: (key, holder, value, ttlMs) => state.rpc.call("settle", name, key, holder, value, ttlMs, maxBytes),
    pause: (key) => state.rpc.call("pause", name, key),
    remove: (pattern) => state.rpc.call("remove", name, pattern),
  };
}

/** On the Redis of `proxy.redis`, else in the state actor. Call while building. The front gives its own `state`. */
export async function openClaimStore(
  _context: StoreContext,
  space: Space,
  state: StateAccess = stateLink,
): Promise<ClaimStore> {
  return new ClaimStore(actorHome(state, space));
}

export async function openQuestionIndex(
  _context: StoreContext,
  space: string,
  state: StateAccess = stateLink,
): Promise<QuestionIndex> {
  return {
    add: (question, ttlMs, limit) => state.rpc.call("addQuestion", space, question, ttlMs, limit),
    similar: (partition, vector, floor) => state.rpc.call("similarQuestions", space, partition, vector, floor),
    remove: (pattern) => state.rpc.call("removeQuestions", space, pattern),
  };
}
