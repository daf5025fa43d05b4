/** The config rules about the inline guardrail that look beyond one Bedrock provider's entry. */
import type { ConfigPath, Findings } from "../../core/deployment.ts";
import type { ProviderConfig } from "../provider.ts";

/** Other providers' schemas refuse the key as unknown, which would send the reader looking for a typo. */
export function explainMisplacedGuardrail(errors: { path: ConfigPath; message: string; remedy: string }[]): void {
  for (const problem of errors) {
    const { path, message } = problem;
    const isProviderKey = Bun.deepEquals(path.slice(2, -2), ["action", "providers"]);
    if (!isProviderKey || path.at(-1) !== "bedrock_guardrail" || message !== "is not a known key") continue;
    problem.message = "works only with `provider_type: bedrock`, since it runs inside the Converse call";
    problem.remedy = "to guard this provider, list the guardrail under `guardrails.external` with `provider: bedrock`";
  }
}

/** `vendors` are those of the same origin's external guardrails. */
export function warnOfDoubleBilling(
  providers: [ProviderConfig, ConfigPath][],
  vendors: string[],
  findings: Findings,
): void {
  const inline = providers.find(([provider]) => provider.enabled && "bedrock_guardrail" in provider);
  if (!inline || !vendors.includes("bedrock")) return;
  const message = "is set beside a `bedrock` entry in `guardrails.external`, and AWS bills each evaluation";
  findings.warning([...inline[1], "bedrock_guardrail"], message, "keep one, unless you mean to pay for both");
}
