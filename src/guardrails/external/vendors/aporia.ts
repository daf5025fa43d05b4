import { Type } from "@sinclair/typebox";
import { Credential, Name } from "../../../../schemas/shapes.ts";
import type { Exchange } from "../../../core/exchange.ts";
import type { JsonObject } from "../../../core/json.ts";
import type { Role } from "../../../core/text.ts";
import { AdapterSchema, defineVendor, MASK_FIELDS } from "../vendor.ts";
import { asLastTurn, at, isFromModel } from "../wire.ts";

/** The turns that an answer is judged against, with the route's masks in place. */
function conversation({ roles }: { roles?: Role[] }, exchange: Exchange): JsonObject[] {
  return exchange
    .view()
    .segments.filter(({ kind, role }) => kind === "content" && (roles?.includes(role) ?? true))
    .map(({ role, text }) => ({ role: role === "tool" || role === "retrieved" ? "other" : role, content: text }));
}

export const aporia = defineVendor({
  schema: AdapterSchema(Type.Literal("aporia"), { api_key: Credential(), project_id: Name(), ...MASK_FIELDS }),
  blockMessage: "aporia blocked content",
  rewrites: true,
  replyGrowth: 4,
  screensLastTurn: true,
  circumstances: (config, { phase, exchange }) => (phase === "output" ? conversation(config, exchange) : undefined),
  request(config, subject) {
    const context = subject.phase === "output" ? conversation(config, subject.exchange) : [];
    const target = isFromModel(subject)
      ? { messages: context, validation_target: "response", response: subject.text }
      : { messages: asLastTurn(subject), validation_target: "prompt" };
    return {
      url: config.url ?? `https://gr-prd.aporia.com/${encodeURIComponent(config.project_id)}/validate`,
      headers: { "x-aporia-api-key": config.api_key },
      json: { ...target, explain: true },
    };
  },
  verdict(reply, _config, subject) {
    const action = at(reply, "action");
    if (action === "passthrough" || action === "block") return { allowed: action === "passthrough" };
    if (action !== "modify" && action !== "rephrase") return undefined;
    // The revision is a response, so it cannot stand in for a prompt.
    const rewritten = at(reply, "revised_response");
    const isUsable = typeof rewritten === "string" && rewritten !== subject.text && isFromModel(subject);
    return isUsable ? { allowed: true, rewritten } : { allowed: false };
  },
});
