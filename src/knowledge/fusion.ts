import type { Hit } from "./passage-store.ts";

// The usual constant of reciprocal rank fusion: it keeps one list's first place from outweighing agreement.
const RANK_OFFSET = 60;

/** Merges rankings by place alone, best first. A passage that is first in all of them scores 1. */
export function fuseRankings(rankings: readonly Hit[][]): Hit[] {
  const fused = new Map<string, Hit>();
  for (const ranking of rankings) {
    for (const [place, hit] of ranking.entries()) {
      const key = `${hit.index}:${hit.position}:${hit.document}`;
      const share = RANK_OFFSET / (RANK_OFFSET + place) / rankings.length;
      fused.set(key, { ...hit, score: share + (fused.get(key)?.score ?? 0) });
    }
  }
  return [...fused.values()].sort((left, right) => right.score - left.score);
}
