import { Type } from "@sinclair/typebox";
import { Choice, HttpUrl, Name } from "../../../../schemas/shapes.ts";
import { isObject, type Json } from "../../../core/json.ts";
import { AdapterSchema, defineVendor, type Span } from "../vendor.ts";
import { at, AUTH_FIELDS, configuredAuth } from "../wire.ts";

const ENTITIES = `credit_card crypto date_time email_address iban_code ip_address location medical_license nrp
  organization person phone_number uk_nhs url us_bank_number us_driver_license us_itin us_passport us_ssn`.split(/\s+/);
const ENTITY_TYPE = /^[A-Za-z][\w-]{0,47}$/;

/** Presidio counts code points. Undefined if any finding does not lie within the text. */
function spansOf(findings: Json[], text: string): Span[] | undefined {
  const offsets = [0];
  for (const character of text) offsets.push((offsets.at(-1) as number) + character.length);
  const spans: Span[] = [];
  for (const finding of findings) {
    if (!isObject(finding) || typeof finding.start !== "number" || typeof finding.end !== "number") return undefined;
    const [start, end, type] = [offsets[finding.start], offsets[finding.end], String(finding.entity_type)];
    if (start === undefined || end === undefined || start >= end) return undefined;
    spans.push({ type: ENTITY_TYPE.test(type) ? type : "PII", start, end });
  }
  return spans;
}

export const presidio = defineVendor({
  schema: AdapterSchema(Type.Literal("presidio"), {
    url: HttpUrl({ description: "The analyzer's `/analyze` endpoint." }),
    ...AUTH_FIELDS,
    language: Name({ default: "en" }),
    entities: Type.Optional(Type.Array(Name(), { minItems: 1, description: "Look only for these, such as `US_SSN`." })),
    score_threshold: Type.Optional(Type.Number({ minimum: 0, maximum: 1, description: "Ignore weaker findings." })),
    allow_list: Type.Optional(Type.Array(Name(), { description: "Values that are never a finding." })),
    action: Choice(["block", "mask"], { default: "block" }),
    restore: Type.Boolean({ default: false, description: "Put the caller's masked values back into the answer." }),
  }),
  blockMessage: "presidio identified protected entities",
  // The service takes ten times as much, but its time grows faster than the text.
  cap: { size: 100_000, unit: "chars" },
  vocabulary: ENTITIES,
  rewrites: true,
  replyGrowth: 64,
  check(config, findings) {
    if (config.restore && config.action !== "mask") {
      findings.error(["restore"], "has nothing to restore", "set `action: mask`, or remove `restore`");
    }
  },
  request(config, { text }) {
    const { url, language, entities, score_threshold, allow_list } = config;
    return { url, headers: configuredAuth(config), json: { text, language, entities, score_threshold, allow_list } };
  },
  verdict(reply, config, { text }) {
    if (!Array.isArray(reply)) return undefined;
    if (reply.length === 0) return { allowed: true };
    const categories = reply.map((finding) => at(finding, "entity_type")).filter((type) => typeof type === "string");
    if (categories.length === 0) return undefined;
    const spans = config.action === "mask" ? spansOf(reply, text) : undefined;
    return { allowed: spans !== undefined, categories, spans };
  },
});
