import { Type } from "@sinclair/typebox";
import { Choice } from "../../../../schemas/shapes.ts";
import { type BuiltinDefinition, BuiltinSchema, defineBuiltin } from "../definition.ts";

export const DEFAULT_THRESHOLD = 0.5;

const Phrase = Type.String({ maxLength: 1000, pattern: "\\S" });

const promptProtection = defineBuiltin({
  schema: BuiltinSchema(["prompt_protection", "injection", "prompt_injection", "jailbreak"], {
    action: Choice(["block", "flag"], { default: "block" }),
    threshold: Type.Number({
      exclusiveMinimum: 0,
      maximum: 1,
      default: DEFAULT_THRESHOLD,
      description: "The model's score above which a user's text is an attack. 1 leaves only the rules.",
    }),
    patterns: Type.Array(Phrase, { default: [], description: "Phrases to find as well, in any case or disguise." }),
    custom_patterns: Type.Array(Phrase, { default: [], description: "Added to `patterns`." }),
    detect_common: Type.Boolean({ default: true, description: "Use the built-in rules and model." }),
  }),
  sides: ["input", "output"],
  policySides: ["input"],
  check({ detect_common, patterns, custom_patterns }, findings) {
    if (detect_common || patterns.length + custom_patterns.length > 0) return;
    findings.error(["detect_common"], "with no `patterns`, this would find nothing", "add `patterns`, or remove it");
  },
  async create({ action, threshold, patterns, custom_patterns, detect_common }) {
    const detectors = await import("./prompt-protection.ts");
    const model = detect_common ? await (await import("./model.ts")).loadModel() : undefined;
    const detector = detectors.promptProtection({ model, threshold, patterns: [...patterns, ...custom_patterns] });
    return { action, detector };
  },
});

const contextIntegrity = defineBuiltin({
  schema: BuiltinSchema(["context_integrity"], {
    action: Choice(["block", "flag", "drop"], {
      default: "block",
      description: "`drop` leaves a poisoned passage out and goes on. It blocks a finding anywhere else.",
    }),
  }),
  sides: ["input", "output"],
  policySides: ["input"],
  create: async ({ action }) => ({ action, detector: (await import("./context-integrity.ts")).contextIntegrity }),
});

export const injectionChecks: BuiltinDefinition[] = [promptProtection, contextIntegrity];
