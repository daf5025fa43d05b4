/** Each vendor's side of the wire. Where the vendor has an npm SDK, its replies are typed against it. */
import type { ApplyGuardrailResponse } from "@aws-sdk/client-bedrock-runtime";
import type { AnalyzeTextResultOutput } from "@azure-rest/ai-content-safety";
import type { AidrPostV1GuardChatCompletionsResponses } from "@crowdstrike/aidr";
import type { protos } from "@google-cloud/modelarmor";
import type { ModerationResponse } from "@mistralai/mistralai/models/components";
import type { Moderation } from "openai/resources/moderations";
import type { AIGuard } from "pangea-node-sdk";

export const VENDOR_KEY = "vendor-key-0123456789";

// eslint-disable-next-line typescript/no-explicit-any -- each vendor's request has its own shape
type Body = Record<string, any>;
type ArmorResponse = protos.google.cloud.modelarmor.v1.ISanitizeUserPromptResponse;
type AidrResult = AidrPostV1GuardChatCompletionsResponses[200]["result"];

export interface Fixture {
  fields?: object;
  label?: string;
  /** What the adapter adds to a `url` of `/vendor`, for input and for output. */
  paths?: string[];
  auth: Record<string, string>;
  /** The request for the one prompt "hello". */
  hello: object;
  /** Only the text that the vendor screens. */
  screened(body: Body): string;
  reply(blocks: boolean, body: Body): unknown;
  category?: string;
  /** A block whose optional fields are missing or ill-typed. */
  oddBlock: unknown;
  /** Well formed, but no verdict. */
  undecided: unknown[];
  /** Answers with `change` made to the text. */
  rewrite?(body: Body, change: (text: string) => string): unknown;
  /** In characters of ASCII. */
  cap?: number;
}

const bearer = { authorization: `Bearer ${VENDOR_KEY}` };
const azureKey = { "ocp-apim-subscription-key": VENDOR_KEY };
const hello = [{ role: "user", content: "hello" }];
const contents = (messages: Body[]): string => messages.map(({ content }) => content).join("\n");
const changed = (messages: Body[], change: (text: string) => string) =>
  messages.map(({ role, content }) => ({ role, content: change(content) }));
const sinceAssistant = (messages: Body[]): string =>
  contents(messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1));
const success = (result: object) => ({ status: "Success", request_id: "prq_1", result });
const armorText = (body: Body): string => (body.userPromptData ?? body.modelResponseData).text;
const side = (body: Body): string => ("response" in body ? "response" : "prompt");
const usage = {} as ApplyGuardrailResponse["usage"];

export const FIXTURES: Record<string, Fixture> = {
  generic: {
    auth: bearer,
    hello: { input: "hello", model: "m", phase: "input" },
    screened: (body) => body.input,
    reply: (blocks) => ({ allowed: !blocks, categories: blocks ? ["animals"] : [] }),
    category: "animals",
    oddBlock: { allowed: false, categories: 7 },
    undecided: [{ allowed: null }],
  },
  presidio: {
    auth: bearer,
    hello: { text: "hello", language: "en" },
    screened: (body) => body.text,
    reply: (blocks) => (blocks ? [{ entity_type: "PERSON", start: 0, end: 5, score: 0.85 }] : []),
    category: "person",
    oddBlock: [{ entity_type: "PERSON" }],
    undecided: [{ error: "No text provided" }],
    cap: 100_000,
  },
  lakera: {
    fields: { project_id: "p" },
    auth: bearer,
    hello: { messages: hello, breakdown: true, project_id: "p" },
    screened: (body) => body.messages.at(-1).content,
    reply: (flagged) => ({ flagged, breakdown: [{ detector_type: "prompt_attack", detected: flagged }] }),
    category: "prompt_attack",
    oddBlock: { flagged: true, breakdown: [null] },
    undecided: [{ flagged: "false" }],
  },
  aporia: {
    fields: { project_id: "p" },
    auth: { "x-aporia-api-key": VENDOR_KEY },
    hello: { messages: hello, validation_target: "prompt", explain: true },
    screened: (body) => (body.validation_target === "response" ? body.response : body.messages.at(-1).content),
    reply: (blocks) => ({ action: blocks ? "block" : "passthrough", revised_response: null }),
    oddBlock: { action: "rephrase", revised_response: null },
    undecided: [{ action: "shrug" }],
    rewrite: ({ response }, change) =>
      response ? { action: "modify", revised_response: change(response) } : { action: "passthrough" },
  },
  azure_content_safety: {
    fields: { blocklists: ["words"] },
    paths: ["/contentsafety/text:analyze"],
    auth: azureKey,
    hello: { text: "hello", outputType: "EightSeverityLevels", blocklistNames: ["words"] },
    screened: (body) => body.text,
    reply: (blocks) =>
      ({
        categoriesAnalysis: ["Hate", "SelfHarm", "Sexual", "Violence"].map((category) => ({
          category,
          severity: blocks && category === "Violence" ? 4 : 3,
        })),
      }) satisfies AnalyzeTextResultOutput,
    category: "violence",
    oddBlock: { blocklistsMatch: [{}] },
    undecided: [{ categoriesAnalysis: [{ category: "Hate", severity: 0 }] } satisfies AnalyzeTextResultOutput],
    cap: 10_000,
  },
  azure_prompt_shields: {
    paths: ["/contentsafety/text:shieldPrompt"],
    auth: azureKey,
    hello: { userPrompt: "hello", documents: [] },
    screened: (body) => [body.userPrompt, ...body.documents].join("\n"),
    reply: (attackDetected, body) => ({
      userPromptAnalysis: { attackDetected },
      documentsAnalysis: body.documents.map(() => ({ attackDetected: false })),
    }),
    category: "user_prompt_attack",
    oddBlock: { documentsAnalysis: [{ attackDetected: true }] },
    undecided: [{ documentsAnalysis: [] }],
    cap: 10_000,
  },
  bedrock: {
    fields: { guardrail_id: "arn:aws:bedrock:us-east-1:1:guardrail/g", guardrail_version: "DRAFT" },
    paths: ["/guardrail/arn%3Aaws%3Abedrock%3Aus-east-1%3A1%3Aguardrail%2Fg/version/DRAFT/apply"],
    auth: bearer,
    hello: { source: "INPUT", content: [{ text: { text: "hello" } }] },
    screened: (body) => body.content[0].text.text,
    reply: (blocks) =>
      ({
        usage,
        action: blocks ? "GUARDRAIL_INTERVENED" : "NONE",
        outputs: blocks ? [{ text: "Sorry." }] : [],
        assessments: blocks
          ? [{ contentPolicy: { filters: [{ type: "HATE", confidence: "HIGH", action: "BLOCKED" }] } }]
          : [],
      }) satisfies ApplyGuardrailResponse,
    category: "content_filter:hate",
    oddBlock: { action: "GUARDRAIL_INTERVENED", outputs: [{ text: "Sorry." }] },
    undecided: [{ action: "NONE", guardrailCoverage: { textCharacters: { guarded: 2, total: 5 } } }],
    rewrite(body, change) {
      const [text, match] = [body.content[0].text.text, "kim@example.org"];
      return {
        usage,
        action: change(text) === text ? "NONE" : "GUARDRAIL_INTERVENED",
        outputs: [{ text: change(text) }],
        assessments: [
          {
            sensitiveInformationPolicy: { regexes: [], piiEntities: [{ type: "EMAIL", match, action: "ANONYMIZED" }] },
          },
        ],
      } satisfies ApplyGuardrailResponse;
    },
    cap: 25_000,
  },
  crowd_strike: {
    fields: { application_id: "a" },
    label: "crowdstrike",
    auth: bearer,
    hello: { guard_input: { messages: hello }, event_type: "input", app_id: "a" },
    screened: ({ event_type, guard_input }) =>
      (event_type === "output" ? contents : sinceAssistant)(guard_input.messages),
    reply: (blocked) =>
      success({ blocked, detectors: { malicious_prompt: { detected: blocked } } } satisfies AidrResult),
    category: "malicious_prompt",
    oddBlock: { result: { blocked: true } },
    undecided: [{ status: "InactiveDevice", result: { blocked: false } }],
    rewrite({ guard_input: { messages } }, change) {
      const guard_output = { messages: changed(messages, change) };
      const transformed = contents(guard_output.messages) !== contents(messages);
      return success({ blocked: false, transformed, guard_output, detectors: {} } satisfies AidrResult);
    },
  },
  mistral: {
    auth: bearer,
    hello: { model: "mistral-moderation-2603", input: ["hello"] },
    screened: (body) => body.input[0],
    reply: (pii) =>
      ({ id: "i", model: "m", results: [{ categories: { pii, law: false } }] }) satisfies ModerationResponse,
    category: "pii",
    oddBlock: { results: [{ categories: { pii: true }, category_scores: "high" }] },
    undecided: [{ id: "i", model: "m", results: [{}] } satisfies ModerationResponse, { results: [] }],
    cap: 16_000,
  },
  model_armor: {
    fields: { project_id: "p", location: "us-central1", template_id: "t" },
    paths: ["UserPrompt", "ModelResponse"].map(
      (what) => `/v1/projects/p/locations/us-central1/templates/t:sanitize${what}`,
    ),
    auth: bearer,
    hello: { userPromptData: { text: "hello" } },
    screened: armorText,
    reply(blocks) {
      const matchState = blocks ? "MATCH_FOUND" : "NO_MATCH_FOUND";
      const filterResults = {
        pi_and_jailbreak: { piAndJailbreakFilterResult: { executionState: "EXECUTION_SUCCESS", matchState } },
      } as const;
      return {
        sanitizationResult: { filterMatchState: matchState, invocationResult: "SUCCESS", filterResults },
      } satisfies ArmorResponse;
    },
    category: "pi_and_jailbreak",
    oddBlock: { sanitizationResult: { filterMatchState: "MATCH_FOUND", invocationResult: "PARTIAL" } },
    undecided: [
      { sanitizationResult: { filterMatchState: "NO_MATCH_FOUND", invocationResult: "PARTIAL" } },
      {
        sanitizationResult: {
          filterMatchState: "NO_MATCH_FOUND",
          invocationResult: "SUCCESS",
          filterResults: { rai: { raiFilterResult: { executionState: "EXECUTION_SKIPPED" } } },
        },
      },
    ] satisfies ArmorResponse[],
    rewrite(body, change) {
      const text = change(armorText(body));
      const matchState = text === armorText(body) ? "NO_MATCH_FOUND" : "MATCH_FOUND";
      const filterResults = { sdp: { sdpFilterResult: { deidentifyResult: { matchState, data: { text } } } } } as const;
      return {
        sanitizationResult: { filterMatchState: matchState, invocationResult: "SUCCESS", filterResults },
      } satisfies ArmorResponse;
    },
    cap: 6000,
  },
  openai_moderation: {
    auth: bearer,
    hello: { model: "omni-moderation-latest", input: ["hello"] },
    screened: (body) => body.input[0],
    reply(flagged) {
      const categories = { "self-harm/intent": flagged, illicit: null } satisfies Partial<Moderation.Categories>;
      return { results: [{ ...({ flagged } satisfies Partial<Moderation>), categories }] };
    },
    category: "self-harm/intent",
    oddBlock: { results: [{ flagged: true }] },
    undecided: [{ results: [{ flagged: null }] }],
    cap: 32_000,
  },
  pangea: {
    auth: bearer,
    hello: { text: "hello", recipe: "pangea_prompt_guard", debug: true },
    screened: (body) => body.text ?? sinceAssistant(body.messages),
    reply: (blocked) =>
      success({
        blocked,
        detectors: { hardening: {}, prompt_injection: { detected: blocked, data: null } },
      } satisfies AIGuard.TextGuardResult),
    category: "prompt_injection",
    oddBlock: success({ blocked: false, transformed: true }),
    undecided: [success({ detectors: {} })],
    rewrite({ text, messages }, change) {
      const output = text ? { prompt_text: change(text) } : { prompt_messages: changed(messages, change) };
      return success({ blocked: false, detectors: {}, ...output } satisfies AIGuard.TextGuardResult);
    },
    cap: 20_480,
  },
  patronus: {
    auth: { "x-api-key": VENDOR_KEY },
    hello: {
      evaluators: [{ evaluator: "judge", criteria: "patronus:prompt-injection", explain_strategy: "never" }],
      capture: "none",
      task_input: "hello",
    },
    screened: (body) => body.task_input ?? body.task_output,
    reply: (blocks) => ({ results: [{ status: "success", evaluation_result: { pass: !blocks } }] }),
    category: "patronus:prompt-injection",
    oddBlock: { results: [{ evaluation_result: { pass: false } }] },
    undecided: [{ results: [{ status: "failed", evaluation_result: null }] }],
    cap: 16_000,
  },
  prompt_security: {
    paths: ["/api/protect"],
    auth: { "app-id": VENDOR_KEY },
    hello: { prompt: "hello" },
    screened: (body) => body[side(body)],
    reply: (blocks, body) => ({
      result: { [side(body)]: { action: blocks ? "block" : "log", violations: blocks ? ["Prompt Injection"] : [] } },
    }),
    category: "prompt_injection",
    oddBlock: { result: { prompt: { action: "modify", modified_text: null } } },
    undecided: [{ result: { response: { action: "pass" } } }],
    rewrite(body, change) {
      const modified_text = change(body[side(body)]);
      return {
        result: { [side(body)]: { action: modified_text === body[side(body)] ? "pass" : "modify", modified_text } },
      };
    },
  },
};
