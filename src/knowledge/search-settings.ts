import { Type } from "@sinclair/typebox";

/** `hybrid` fuses the other two by rank; a passage takes part if it clears the threshold of either. */
export const SEARCH_MODES = ["vector", "hybrid", "keyword"] as const;
export type SearchMode = (typeof SEARCH_MODES)[number];

export const DEFAULT_TOP_K = 4;
export const DEFAULT_COSINE_THRESHOLD = 0.7;
export const MAX_TOP_K = 1000;

export const TopKSchema = Type.Integer({
  minimum: 1,
  maximum: MAX_TOP_K,
  default: DEFAULT_TOP_K,
  description: "The most passages to retrieve.",
});

export const ThresholdSchema = Type.Number({
  minimum: 0,
  maximum: 1,
  description: "The lowest score that counts as a match. Cosine and keyword scores each have their own default.",
});
