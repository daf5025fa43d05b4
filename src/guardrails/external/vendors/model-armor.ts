import { Type } from "@sinclair/typebox";
import { Credential, Name } from "../../../../schemas/shapes.ts";
import { isObject, type Json, parseOrUndefined } from "../../../core/json.ts";
import { AdapterSchema, defineVendor, MASK_FIELDS } from "../vendor.ts";
import { at, bearer, keysWhere, withPath } from "../wire.ts";

const FILTERS = ["csam", "malicious_uris", "pi_and_jailbreak", "rai", "sdp", "virus_scan"];

/** Each filter nests its states under a name of its own. */
function hasState(filter: Json, key: string, state: string): boolean {
  return (
    isObject(filter) && (filter[key] === state || Object.values(filter).some((inner) => hasState(inner, key, state)))
  );
}

export const modelArmor = defineVendor({
  schema: AdapterSchema(Type.Literal("model_armor"), {
    project_id: Name(),
    location: Type.String({ pattern: "^[a-z\\d-]+$", description: "Such as `us-central1`." }),
    template_id: Name(),
    credentials_json: Type.Optional(
      Credential({ description: "A Google credentials file's content. Default: Application Default Credentials." }),
    ),
    ...MASK_FIELDS,
  }),
  blockMessage: "model armor blocked content",
  cap: { size: 6000, unit: "bytes" },
  vocabulary: FILTERS,
  rewrites: true,
  check({ api_key, credentials_json }, findings) {
    if (credentials_json === undefined) return;
    if (api_key) findings.error(["api_key"], "is a second credential", "keep `credentials_json` or `api_key`");
    else if (typeof at(parseOrUndefined(credentials_json), "type") !== "string") {
      findings.error(["credentials_json"], "is not a Google credentials file", "give the file's JSON, not its path");
    }
  },
  authorizer(config) {
    if (config.api_key) return undefined;
    const source = import("../google-token.ts").then(({ googleTokens }) => googleTokens(config));
    return async ({ headers }) => ({ ...headers, ...bearer(await (await source)()) });
  },
  request({ url, api_key, project_id, location, template_id }, { text, phase }) {
    const [project, template] = [project_id, template_id].map(encodeURIComponent);
    const method = phase === "input" ? "sanitizeUserPrompt" : "sanitizeModelResponse";
    const path = `/v1/projects/${project}/locations/${location}/templates/${template}:${method}`;
    return {
      url: withPath(url ?? `https://modelarmor.${location}.rep.googleapis.com`, path),
      headers: bearer(api_key),
      json: phase === "input" ? { userPromptData: { text } } : { modelResponseData: { text } },
    };
  },
  verdict(reply, _config, { text }) {
    const result = at(reply, "sanitizationResult");
    const [state, filters] = [at(result, "filterMatchState"), at(result, "filterResults")];
    const ranWhole =
      at(result, "invocationResult") === "SUCCESS" && !hasState(filters, "executionState", "EXECUTION_SKIPPED");
    const categories = keysWhere(filters, (filter) => hasState(filter, "matchState", "MATCH_FOUND"));
    if (state !== "MATCH_FOUND" && categories.length === 0) {
      return state === "NO_MATCH_FOUND" && ranWhole ? { allowed: true } : undefined;
    }
    const rewritten = at(filters, "sdp", "sdpFilterResult", "deidentifyResult", "data", "text");
    const onlyMasked = ranWhole && categories.join() === "sdp" && typeof rewritten === "string" && rewritten !== text;
    return onlyMasked ? { allowed: true, categories, rewritten } : { allowed: false, categories };
  },
});
