/** The two `/v1/moderations` services. */
import { Type } from "@sinclair/typebox";
import { Credential, HttpUrl, Name } from "../../../../schemas/shapes.ts";
import { isObject, type Json } from "../../../core/json.ts";
import { AdapterSchema, defineVendor, type Subject, type VendorRequest, type Verdict } from "../vendor.ts";
import { at, bearer, keysWhere, objectsIn } from "../wire.ts";

const FILTER_FIELDS = {
  api_key: Credential(),
  categories: Type.Optional(Type.Array(Name(), { minItems: 1, description: "Only these block. Default: all." })),
  score_threshold: Type.Optional(
    Type.Number({ minimum: 0, maximum: 1, description: "A score this high blocks, even if it is not flagged." }),
  ),
};

interface Filter {
  categories?: string[];
  score_threshold?: number;
}

function request(
  { url, api_key, model }: { url: string; api_key: string; model: string },
  { text }: Subject,
): VendorRequest {
  return { url, headers: bearer(api_key), json: { model, input: [text] } };
}

function verdict(reply: Json, { categories: wanted, score_threshold: threshold }: Filter): Verdict | undefined {
  const results = objectsIn(at(reply, "results"));
  const isHigh = (score: Json): boolean => threshold !== undefined && typeof score === "number" && score >= threshold;
  const categories = results
    .flatMap((result) => [
      ...keysWhere(result.categories, (flag) => flag === true),
      ...keysWhere(result.category_scores, isHigh),
    ])
    .filter((category) => wanted?.includes(category) ?? true);
  if (categories.length > 0 || (!wanted && results.some(({ flagged }) => flagged === true))) {
    return { allowed: false, categories };
  }
  const [result] = results;
  if (results.length !== 1 || !isObject(result)) return undefined;
  const cleared = keysWhere(result.categories, (flag) => flag === false);
  // A misspelt category is never rated, and must not pass for a clean one.
  const isRated = wanted
    ? wanted.every((name) => cleared.includes(name))
    : cleared.length > 0 || result.flagged === false;
  const isScored = threshold === undefined || keysWhere(result.category_scores, Number.isFinite).length > 0;
  return isRated && isScored ? { allowed: true } : undefined;
}

export const mistral = defineVendor({
  schema: AdapterSchema(Type.Literal("mistral"), {
    url: HttpUrl({ default: "https://api.mistral.ai/v1/moderations" }),
    model: Name({ default: "mistral-moderation-2603" }),
    ...FILTER_FIELDS,
  }),
  blockMessage: "mistral blocked content",
  cap: { size: 16_000, unit: "bytes" },
  vocabulary: `criminal dangerous dangerous_and_criminal_content financial hate_and_discrimination health jailbreaking
    law pii selfharm sexual violence_and_threats`.split(/\s+/),
  request,
  verdict,
});

export const openaiModeration = defineVendor({
  schema: AdapterSchema(Type.Literal("openai_moderation"), {
    url: HttpUrl({ default: "https://api.openai.com/v1/moderations" }),
    model: Name({ default: "omni-moderation-latest" }),
    ...FILTER_FIELDS,
  }),
  blockMessage: "openai moderation blocked content",
  cap: { size: 32_000, unit: "bytes" },
  vocabulary: `harassment harassment/threatening hate hate/threatening illicit illicit/violent self-harm
    self-harm/instructions self-harm/intent sexual sexual/minors violence violence/graphic`.split(/\s+/),
  request,
  verdict,
});
