/** Pangea AI Guard, and CrowdStrike AIDR, which grew out of it and answers in the same envelope. */
import { Type } from "@sinclair/typebox";
import { Credential, HttpUrl, Name } from "../../../../schemas/shapes.ts";
import type { Json, JsonObject } from "../../../core/json.ts";
import { AdapterSchema, defineVendor, MASK_FIELDS, type Subject, type Verdict } from "../vendor.ts";
import { at, bearer, keysWhere, objectsIn } from "../wire.ts";

const DETECTORS = `code code_detection competitors confidential_and_pii_entity custom_entity gibberish language
  language_detection malicious_entity malicious_prompt pii_entity profanity_and_toxicity prompt_injection
  secret_and_key_entity secrets_detection selfharm sentiment topic`.split(/\s+/);
const SHARED = { vocabulary: DETECTORS, rewrites: true, replyGrowth: 8 };

/** Only what follows the last assistant message is analysed, so a prompt must not have one. */
function messagesOf({ turns, phase }: Subject): JsonObject[] {
  if (phase === "output") return [{ role: "assistant", content: turns.map(({ text }) => text).join("\n") }];
  return turns.map(({ role, text }) => ({ role: role === "system" || role === "tool" ? role : "user", content: text }));
}

function contentsOf(messages: Json, { phase }: Subject): Json {
  const contents = objectsIn(messages).map(({ content }) => content);
  if (contents.length === 0 || !contents.every((content) => typeof content === "string")) return undefined;
  return phase === "output" ? contents.join("\n") : contents;
}

function verdictOf(reply: Json, rewrite: Json, { text }: Subject): Verdict | undefined {
  const [status, result] = [at(reply, "status"), at(reply, "result")];
  const categories = keysWhere(at(result, "detectors"), (detector) => at(detector, "detected") === true);
  if (at(result, "blocked") === true) return { allowed: false, categories };
  if (at(result, "blocked") !== false || (status !== undefined && status !== "Success")) return undefined;
  const transformed = at(result, "transformed");
  const isRewrite = typeof rewrite === "string" || Array.isArray(rewrite);
  const differs = isRewrite && [rewrite].flat().join("\n") !== text;
  // `transformed` is optional, so a changed text counts without it.
  if (differs && transformed !== false) return { allowed: true, categories, rewritten: rewrite as string | string[] };
  return { allowed: transformed !== true, categories };
}

/** The reply's own `location` is not followed: the key goes only where the operator said. */
function pollUrl(reply: Json, url: string, endpoint: RegExp, path: string): string | undefined {
  const id = at(reply, "request_id");
  if (typeof id !== "string" || !/^[\w-]+$/.test(id)) return undefined;
  const { origin, pathname } = new URL(url);
  return `${origin}${endpoint.exec(pathname)?.[1] ?? ""}${path}/${id}`;
}

export const crowdStrike = defineVendor({
  ...SHARED,
  schema: AdapterSchema(Type.Literal("crowd_strike"), {
    url: HttpUrl({ description: "The whole `guard_chat_completions` endpoint." }),
    api_key: Credential(),
    application_id: Type.Optional(Name()),
    ...MASK_FIELDS,
  }),
  label: "crowdstrike",
  blockMessage: "crowdstrike blocked content",
  cap: { size: 1_000_000, unit: "bytes" },
  request: (config, subject) => ({
    url: config.url,
    headers: bearer(config.api_key),
    json: { guard_input: { messages: messagesOf(subject) }, event_type: subject.phase, app_id: config.application_id },
  }),
  pollUrl: (reply, url) => pollUrl(reply, url, /^(.*)\/v1\/guard_chat_completions\/?$/, "/v1/request"),
  verdict: (reply, _config, subject) =>
    verdictOf(reply, contentsOf(at(reply, "result", "guard_output", "messages"), subject), subject),
});

export const pangea = defineVendor({
  ...SHARED,
  schema: AdapterSchema(Type.Literal("pangea"), {
    url: HttpUrl({ default: "https://ai-guard.aws.us.pangea.cloud/v1/text/guard" }),
    api_key: Credential(),
    input_recipe: Name({ default: "pangea_prompt_guard" }),
    output_recipe: Name({ default: "pangea_llm_response_guard" }),
    ...MASK_FIELDS,
  }),
  blockMessage: "pangea blocked content",
  cap: { size: 20_000, unit: "bytes" },
  request(config, subject) {
    const isOutput = subject.phase === "output";
    const hasRoles = !isOutput && subject.turns.some(({ role }) => role === "system" || role === "tool");
    const content = hasRoles ? { messages: messagesOf(subject) } : { text: subject.text };
    const recipe = isOutput ? config.output_recipe : config.input_recipe;
    return { url: config.url, headers: bearer(config.api_key), json: { ...content, recipe, debug: true } };
  },
  pollUrl: (reply, url) => pollUrl(reply, url, /^(.*)\/v1\/text\/guard\/?$/, "/request"),
  verdict(reply, _config, subject) {
    const rewrite = contentsOf(at(reply, "result", "prompt_messages"), subject) ?? at(reply, "result", "prompt_text");
    return verdictOf(reply, rewrite, subject);
  },
});
