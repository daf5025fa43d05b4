/** Two services of one Azure AI Content Safety resource. */
import { Type } from "@sinclair/typebox";
import { Credential, HttpUrl, Name } from "../../../../schemas/shapes.ts";
import type { Json } from "../../../core/json.ts";
import { AdapterSchema, defineVendor, type Turn, type VendorRequest } from "../vendor.ts";
import { at, joined, objectsIn, withPath } from "../wire.ts";

const RESOURCE_FIELDS = { url: HttpUrl({ description: "The resource's endpoint." }), api_key: Credential() };
const CAP = { size: 10_000, unit: "chars" } as const;
const HARMS = ["Hate", "SelfHarm", "Sexual", "Violence"];
const MAX_DOCUMENTS = 5;

function call(config: { url: string; api_key: string }, operation: string, json: Json): VendorRequest {
  return {
    url: withPath(config.url, `/contentsafety/text:${operation}`, "api-version=2024-09-01"),
    headers: { "ocp-apim-subscription-key": config.api_key },
    json,
  };
}

export const azureContentSafety = defineVendor({
  schema: AdapterSchema(Type.Literal("azure_content_safety"), {
    ...RESOURCE_FIELDS,
    severity_threshold: Type.Integer({ minimum: 0, maximum: 7, default: 4, description: "The lowest that blocks." }),
    blocklists: Type.Optional(Type.Array(Name(), { description: "Names of the resource's blocklists to match." })),
  }),
  blockMessage: "azure content safety blocked content",
  cap: CAP,
  vocabulary: [...HARMS.map((harm) => harm.toLowerCase()), "blocklist"],
  request: (config, { text }) =>
    call(config, "analyze", { text, outputType: "EightSeverityLevels", blocklistNames: config.blocklists }),
  verdict(reply, config) {
    const rated = objectsIn(at(reply, "categoriesAnalysis")).filter(({ severity }) => typeof severity === "number");
    const categories = rated
      .filter(({ severity }) => (severity as number) >= config.severity_threshold)
      .map(({ category }) => category);
    const matches = at(reply, "blocklistsMatch");
    if (Array.isArray(matches) && matches.length > 0) categories.push("blocklist");
    if (categories.length > 0) return { allowed: false, categories };
    return HARMS.every((harm) => rated.some(({ category }) => category === harm)) ? { allowed: true } : undefined;
  },
});

const isThirdParty = ({ role }: Turn): boolean => role === "retrieved" || role === "tool";

function shielded(turns: readonly Turn[]): { userPrompt: string; documents: string[] } {
  const documents = turns.filter(isThirdParty).map(({ text }) => text);
  if (documents.length > MAX_DOCUMENTS) documents.push(documents.splice(MAX_DOCUMENTS - 1).join("\n"));
  return { userPrompt: joined(turns.filter((turn) => !isThirdParty(turn))), documents };
}

export const azurePromptShields = defineVendor({
  schema: AdapterSchema(Type.Literal("azure_prompt_shields"), RESOURCE_FIELDS),
  blockMessage: "azure prompt shields blocked content",
  cap: CAP,
  vocabulary: ["user_prompt_attack", "document_attack"],
  request(config, { turns }) {
    const { userPrompt, documents } = shielded(turns);
    return call(config, "shieldPrompt", { userPrompt: userPrompt || undefined, documents });
  },
  verdict(reply, _config, { turns }) {
    const inPrompt = at(reply, "userPromptAnalysis", "attackDetected");
    const inDocuments = objectsIn(at(reply, "documentsAnalysis")).map(({ attackDetected }) => attackDetected);
    const categories = inPrompt === true ? ["user_prompt_attack"] : [];
    if (inDocuments.includes(true)) categories.push("document_attack");
    if (categories.length > 0) return { allowed: false, categories };
    const { userPrompt, documents } = shielded(turns);
    const isClear =
      (userPrompt === "" || inPrompt === false) && documents.every((_, index) => inDocuments[index] === false);
    return isClear ? { allowed: true } : undefined;
  },
});
