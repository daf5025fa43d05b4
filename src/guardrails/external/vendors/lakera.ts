import { Type } from "@sinclair/typebox";
import { Credential, HttpUrl, Name } from "../../../../schemas/shapes.ts";
import { AdapterSchema, defineVendor } from "../vendor.ts";
import { asLastTurn, at, bearer, objectsIn } from "../wire.ts";

export const lakera = defineVendor({
  schema: AdapterSchema(Type.Literal("lakera"), {
    url: HttpUrl({ default: "https://api.lakera.ai/v2/guard" }),
    api_key: Credential(),
    project_id: Type.Optional(Name({ description: "Without one, Lakera's strict default policy applies." })),
  }),
  blockMessage: "lakera blocked content",
  vocabulary: ["prompt_attack", "unknown_links"],
  screensLastTurn: true,
  request: ({ url, api_key, project_id }, subject) => ({
    url,
    headers: bearer(api_key),
    json: { messages: asLastTurn(subject), breakdown: true, project_id },
  }),
  verdict(reply) {
    const flagged = at(reply, "flagged");
    if (typeof flagged !== "boolean") return undefined;
    const detected = objectsIn(at(reply, "breakdown")).filter((entry) => entry.detected === true);
    return { allowed: !flagged, categories: detected.map((entry) => entry.detector_type) };
  },
});
