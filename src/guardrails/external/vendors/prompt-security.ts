import { Type } from "@sinclair/typebox";
import { Credential, HttpUrl } from "../../../../schemas/shapes.ts";
import type { Json } from "../../../core/json.ts";
import { AdapterSchema, defineVendor, MASK_FIELDS, type Subject } from "../vendor.ts";
import { at, withPath } from "../wire.ts";

const VIOLATIONS = ["prompt_injection", "secrets", "sensitive_data", "toxicity"];

/** The vendor writes its labels with spaces, which no other label may have. */
function labelOf(violation: Json): Json {
  const label = String(violation).toLowerCase().replaceAll(" ", "_");
  return VIOLATIONS.includes(label) ? label : violation;
}

const sideOf = ({ phase }: Subject): string => (phase === "output" ? "response" : "prompt");

export const promptSecurity = defineVendor({
  schema: AdapterSchema(Type.Literal("prompt_security"), {
    url: HttpUrl({ description: "Your region's host, with or without `/api/protect`." }),
    api_key: Credential({ description: "The application's `APP-ID`." }),
    ...MASK_FIELDS,
  }),
  blockMessage: "prompt security blocked content",
  vocabulary: VIOLATIONS,
  rewrites: true,
  replyGrowth: 8,
  request: (config, subject) => ({
    url: withPath(config.url, "/api/protect"),
    headers: { "app-id": config.api_key },
    json: { [sideOf(subject)]: subject.text },
  }),
  verdict(reply, _config, subject) {
    const result = at(reply, "result", sideOf(subject));
    const [action, rewritten, violations] = ["action", "modified_text", "violations"].map((key) => at(result, key));
    const categories = Array.isArray(violations) ? violations.map(labelOf) : [];
    if (action === "pass" || action === "log") return { categories, allowed: true };
    if (action === "modify" && typeof rewritten === "string" && rewritten !== subject.text)
      return { categories, allowed: true, rewritten };
    return action === "block" || action === "modify" ? { categories, allowed: false } : undefined;
  },
});
