/** The guardrail that runs inside a Converse call. One attached in the AWS account intervenes in the same way. */
import type { GuardrailConfiguration, GuardrailTraceAssessment } from "@aws-sdk/client-bedrock-runtime";
import { assessmentLabels, cappedLabels } from "../../aws/assessment.ts";
import type { Exchange } from "../../core/exchange.ts";
import { guardrailViolation, type Refusal } from "../../core/refusal.ts";
import { recordVerdict } from "../../guardrails/verdict.ts";
import type { BedrockConfig } from "./config.ts";

export const INTERVENED = "guardrail_intervened";
const NAME = "bedrock_guardrail";

export function guardrailConfigOf({ bedrock_guardrail: guardrail }: BedrockConfig): GuardrailConfiguration | undefined {
  if (!guardrail) return undefined;
  return {
    guardrailIdentifier: guardrail.identifier,
    guardrailVersion: String(guardrail.version),
    trace: guardrail.trace ? "enabled" : "disabled",
  };
}

/** Counts and records an intervention, keeps its answer from every store, and gives the refusal that describes it. */
export function recordIntervention(exchange: Exchange, trace: GuardrailTraceAssessment | undefined): Refusal {
  exchange.keepers = undefined;
  const prompt = Object.values(trace?.inputAssessment ?? {});
  const completion = Object.values(trace?.outputAssessments ?? {}).flat();
  const sides = Object.entries({ prompt, completion })
    .filter(([, assessments]) => assessmentLabels(assessments).length > 0)
    .map(([side]) => side);
  const labels = assessmentLabels([...prompt, ...completion]);
  const categories = cappedLabels(labels);
  const policies = `${categories.join(", ")}${labels.length > categories.length ? ", ..." : ""}`;
  const reason = `Bedrock guardrail intervened on the ${policies ? `${sides.join(" and ")} (${policies})` : "generation"}`;
  const latency_ms = [...prompt, ...completion].reduce(
    (sum, assessment) => sum + (assessment?.invocationMetrics?.guardrailProcessingLatency ?? 0),
    0,
  );
  recordVerdict(
    exchange,
    { guardrail: NAME, provider: "bedrock_inline", phase: "output", outcome: "block", latency_ms, categories },
    reason,
    true,
  );
  return guardrailViolation(NAME, reason, 403);
}
