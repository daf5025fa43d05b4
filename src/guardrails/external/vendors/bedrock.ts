import { Type } from "@sinclair/typebox";
import { Name } from "../../../../schemas/shapes.ts";
import { assessmentBlocks, assessmentLabels } from "../../../aws/assessment.ts";
import { AwsRegion, AwsSigV4Schema, bedrockRuntimeUrl } from "../../../aws/config.ts";
import { createSigner } from "../../../aws/signer.ts";
import { AdapterSchema, defineVendor, MASK_FIELDS } from "../vendor.ts";
import { at, bearer, objectsIn, withPath } from "../wire.ts";

export const bedrock = defineVendor({
  schema: AdapterSchema(Type.Literal("bedrock"), {
    guardrail_id: Name({ description: "An id or an ARN." }),
    guardrail_version: Name({ description: "`DRAFT`, or a number." }),
    region: Type.Optional(AwsRegion()),
    aws_sigv4: Type.Optional(AwsSigV4Schema),
    ...MASK_FIELDS,
  }),
  blockMessage: "bedrock guardrail intervened",
  // The smallest regional quota is 25 text units of 1,000 characters.
  cap: { size: 25_000, unit: "chars" },
  rewrites: true,
  replyGrowth: 16,
  check({ url, region, api_key, aws_sigv4 }, findings) {
    if (!api_key && !aws_sigv4) findings.error(["api_key"], "is required", "set `api_key` or `aws_sigv4`");
    if (api_key && aws_sigv4) findings.error(["api_key"], "is a second credential", "keep `api_key` or `aws_sigv4`");
    if (!url && !region && !aws_sigv4) findings.error(["region"], "is required", "set `region` or `url`");
    if (region && aws_sigv4 && region !== aws_sigv4.region) {
      findings.error(["region"], "disagrees with `aws_sigv4.region`", "remove `region`");
    }
  },
  authorizer({ aws_sigv4 }) {
    if (!aws_sigv4) return undefined;
    const signer = createSigner(aws_sigv4);
    // Each check reports a failure to load as one of credentials.
    signer.catch(() => {});
    return async (call) => (await signer)(call);
  },
  request(config, { text, phase }) {
    const base = config.url ?? bedrockRuntimeUrl((config.region ?? config.aws_sigv4?.region) as string);
    const [id, version] = [config.guardrail_id, config.guardrail_version].map(encodeURIComponent);
    return {
      url: withPath(base, `/guardrail/${id}/version/${version}/apply`),
      headers: bearer(config.api_key),
      json: { source: phase.toUpperCase(), content: [{ text: { text } }] },
    };
  },
  verdict(reply, _config, { text }) {
    const [action, assessments] = [at(reply, "action"), at(reply, "assessments")];
    const { guarded, total } = Object(at(reply, "guardrailCoverage", "textCharacters"));
    const isWhole = !(guarded < total);
    if (action !== "GUARDRAIL_INTERVENED") return action === "NONE" && isWhole ? { allowed: true } : undefined;
    const categories = assessmentLabels(assessments).map((label) => label.replaceAll(" ", "_"));
    const [output, ...more] = objectsIn(at(reply, "outputs"));
    const rewritten = output?.text;
    // After a block, the output is the guardrail's refusal and not a rewrite.
    const onlyMasked = isWhole && categories.length > 0 && !assessmentBlocks(assessments) && more.length === 0;
    const isUsable = onlyMasked && typeof rewritten === "string" && rewritten !== text;
    return isUsable ? { allowed: true, categories, rewritten } : { allowed: false, categories };
  },
});
