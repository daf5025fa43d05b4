import { LRUCache } from "lru-cache";
import type { Cancellation } from "../../core/cancellation.ts";
import type { Caller } from "../../core/exchange.ts";
import type { Embedder } from "../embedder.ts";
import { InputRefused } from "../errors.ts";

/** At most 6,000 bytes, so within the 8,192 tokens of OpenAI's models in any script. */
const MAX_QUERY_CHARS = 2000;
/** The second try, for a model that reads 512 tokens and refuses more. */
const SHORT_QUERY_CHARS = 400;
const MEMO = { max: 1024, ttl: 5 * 60_000 };

export interface EmbeddedQuery {
  vector: Float32Array;
  /** False when the embedder read only the two ends of the text. */
  isWhole: boolean;
}

const memos = new WeakMap<Embedder, LRUCache<string, EmbeddedQuery>>();

/** Both ends of a long text, since a question stands at one of them. */
function ends(text: string, maxChars: number): string {
  const half = (maxChars >> 1) - 1;
  return (text.length > maxChars ? `${text.slice(0, half)}\n${text.slice(-half)}` : text).toWellFormed();
}

export async function embedQuery(embedder: Embedder, text: string, cancellation: Cancellation): Promise<EmbeddedQuery> {
  const embedUpTo = async (maxChars: number): Promise<EmbeddedQuery> => {
    const [vector] = await embedder.embed([ends(text, maxChars)], "query", cancellation);
    return { vector: vector as Float32Array, isWhole: text.length <= maxChars };
  };
  try {
    return await embedUpTo(MAX_QUERY_CHARS);
  } catch (error) {
    if (error instanceof InputRefused && text.length > SHORT_QUERY_CHARS) return embedUpTo(SHORT_QUERY_CHARS);
    throw error;
  }
}

/** Remembers within one origin and project: a quick answer would tell one tenant what another has asked. */
export async function embedQueryFor(
  { origin, project }: Caller,
  embedder: Embedder,
  text: string,
  cancellation: Cancellation,
): Promise<EmbeddedQuery> {
  let memo = memos.get(embedder);
  if (!memo) memos.set(embedder, (memo = new LRUCache(MEMO)));
  const identity = JSON.stringify([origin, project, text.length, ends(text, MAX_QUERY_CHARS)]);
  const key = Bun.SHA256.hash(identity, "base64");
  const remembered = memo.get(key);
  if (remembered) return remembered;
  try {
    const embedded = await embedQuery(embedder, text, cancellation);
    memo.set(key, embedded);
    return embedded;
  } catch (error) {
    // Once an outage is known, it is the same for every request, whatever was asked before.
    if (!(error instanceof InputRefused) && !cancellation.reason) memo.clear();
    throw error;
  }
}
