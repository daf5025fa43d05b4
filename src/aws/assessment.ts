/** Names the policies in a Bedrock guardrail's assessment. The `match` fields hold the caller's text and are never read. */
import { isObject, type JsonObject } from "../core/json.ts";

const MAX_LABELS = 8;
const MAX_NAME_CHARS = 100;

/** The label's prefix, then where its entries are and the field that names each. */
const NAMED_LISTS = [
  ["topic", "topicPolicy", "topics", "name"],
  ["content_filter", "contentPolicy", "filters", "type"],
  ["word_list", "wordPolicy", "managedWordLists", "type"],
  ["pii", "sensitiveInformationPolicy", "piiEntities", "type"],
  ["regex", "sensitiveInformationPolicy", "regexes", "name"],
  ["grounding", "contextualGroundingPolicy", "filters", "type"],
] as const;

function entriesThatActed(assessments: unknown, policy: string, list: string): JsonObject[] {
  return (Array.isArray(assessments) ? assessments : [])
    .flatMap((assessment) => (isObject(assessment) && isObject(assessment[policy]) ? assessment[policy][list] : []))
    .filter(isObject)
    .filter((entry) => entry.action !== "NONE" && entry.detected !== false);
}

/** For a list of assessments of any shape: sorted, unique labels such as `content_filter:VIOLENCE`. */
export function assessmentLabels(assessments: unknown): string[] {
  const labels = NAMED_LISTS.flatMap(([prefix, policy, list, field]) =>
    entriesThatActed(assessments, policy, list).flatMap(({ [field]: name }) =>
      typeof name === "string" ? `${prefix}:${name.slice(0, MAX_NAME_CHARS)}` : [],
    ),
  );
  const customWords = entriesThatActed(assessments, "wordPolicy", "customWords").length;
  if (customWords > 0) labels.push(`custom_words:${customWords}`);
  return [...new Set(labels)].toSorted();
}

/** Whether any policy blocked, rather than only masked. */
export function assessmentBlocks(assessments: unknown): boolean {
  return [...NAMED_LISTS, ["", "wordPolicy", "customWords"] as const].some(([, policy, list]) =>
    entriesThatActed(assessments, policy, list).some((entry) => entry.action !== "ANONYMIZED"),
  );
}

export function cappedLabels(labels: string[]): string[] {
  return labels.slice(0, MAX_LABELS);
}
