import type { ClaimStore } from "../../state/claim-store.ts";
import type { StateAccess } from "../../state/link.ts";
import { openClaimStore, openQuestionIndex, type StoreContext } from "../../state/open.ts";
import type { QuestionIndex } from "../../state/question-index.ts";

export interface CacheStores {
  answers: ClaimStore;
  questions: QuestionIndex;
}

/** Each origin has a space, so that a busy one cannot push out another's entries. */
export async function openCacheStores(
  context: StoreContext,
  originDigest: string,
  maxBytes: number,
  state?: StateAccess,
): Promise<CacheStores> {
  const name = `cache:${originDigest}`;
  return {
    answers: await openClaimStore(context, { name, maxBytes }, state),
    questions: await openQuestionIndex(context, name, state),
  };
}
