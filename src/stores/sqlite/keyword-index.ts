import { keywordScore, queryTerms, termPresence, termWeight, weighQuery } from "../../knowledge/keywords.ts";
import type { Hit, SearchOptions } from "../../knowledge/passage-store.ts";
import { Best } from "../../vectors/best.ts";
import type { IndexView } from "./index-view.ts";
import { BLOCK_SLOTS, COUNT_BITS, MAX_COUNT } from "./passage-format.ts";

const sums = new Float64Array(BLOCK_SLOTS);

function accumulate(postings: Uint16Array, weight: number, lengths: Uint16Array, meanLength: number): void {
  const perTerm = 1 / meanLength;
  for (let at = 0; at < postings.length; at++) {
    const posting = postings[at] as number;
    const place = posting >> COUNT_BITS;
    const presence = termPresence(posting & MAX_COUNT, (lengths[place] as number) * perTerm);
    sums[place] = (sums[place] as number) + weight * presence;
  }
}

/** Offers the block's sums under the numbers from `first`, and clears them. */
function collect(best: Best<number>, first: number, places: number): void {
  for (let place = 0; place < places; place++) {
    const sum = sums[place] as number;
    if (sum > best.floor) best.offer(first + place, sum);
  }
  sums.fill(0, 0, places);
}

/** BM25, with the statistics of `views` together and of no other index. */
export function searchByKeyword(views: IndexView[], query: string, { limit, minScore }: SearchOptions): Hit[] {
  const terms = queryTerms(query);
  const matches = terms.map(() => 0);
  const parts: { view: IndexView; firstSlot: number; lengths: Uint16Array; lists: Uint16Array[] }[] = [];
  let passages = 0;
  let totalLength = 0;
  for (const view of views) {
    passages += view.passages;
    totalLength += view.totalLength;
    for (const block of view.blocks) {
      const lists = terms.map((term) => view.postings(block, term));
      lists.forEach((list, at) => (matches[at] = (matches[at] as number) + list.length));
      parts.push({ view, firstSlot: block.number * BLOCK_SLOTS, lengths: block.lengths, lists });
    }
  }
  const weights = matches.map((count) => termWeight(count, passages));
  const best = new Best<number>(limit, 0);
  parts.forEach(({ lengths, lists }, part) => {
    lists.forEach((list, at) => accumulate(list, weights[at] as number, lengths, totalLength / passages));
    collect(best, part * BLOCK_SLOTS, lengths.length);
  });

  const queryWeight = weighQuery(matches, passages);
  const hits: Hit[] = [];
  for (const { item, score: bm25 } of best.entries) {
    const score = keywordScore(bm25, queryWeight);
    if (score < minScore) break;
    const { view, firstSlot } = parts[Math.floor(item / BLOCK_SLOTS)] as (typeof parts)[number];
    hits.push(view.hitInSlot(firstSlot + (item % BLOCK_SLOTS), score));
  }
  return hits;
}
