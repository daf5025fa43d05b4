import { expect, test } from "bun:test";
import {
  DEFAULT_KEYWORD_THRESHOLD,
  indexTerms,
  keywordScore,
  termPresence,
  termWeight,
  weighQuery,
} from "../src/knowledge/keywords.ts";

/** For a passage of average length that holds, once, each word that any passage holds. */
function matches(holders, unknownWords, passages) {
  const bm25 = holders.reduce((sum, count) => sum + termWeight(count, passages), 0);
  const weight = weighQuery([...holders, ...Array(unknownWords).fill(0)], passages);
  return keywordScore(bm25, weight) >= DEFAULT_KEYWORD_THRESHOLD;
}

test.each([1, 2, 5, 10])("an address does not drown two words that all of %d passages hold", (passages) => {
  expect(matches([passages, passages], 3, passages)).toBe(true);
});

test("no shared word, or one incidental word in a large knowledge base, is no match", () => {
  expect(matches([], 3, 2)).toBe(false);
  for (const holders of [5, 50, 500]) expect(matches([holders], 5, 5000)).toBe(false);
});

test("a one-word query matches the only passage that holds it, however long that is", () => {
  const bm25 = termWeight(1, 3) * termPresence(1, 3);
  expect(keywordScore(bm25, weighQuery([1], 3))).toBeGreaterThan(DEFAULT_KEYWORD_THRESHOLD);
});

test("a compatibility form is found by the words that it stands for", () => {
  expect(indexTerms("㊑㊒㊓")).toEqual(indexTerms("株有社"));
});
