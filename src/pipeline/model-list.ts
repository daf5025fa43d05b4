import type { Dialect } from "../core/dialect.ts";
import type { Exchange } from "../core/exchange.ts";
import { invalidRequest } from "../core/refusal.ts";
import { jsonReply, type Reply } from "../core/reply.ts";
import { UNREADABLE } from "../core/text.ts";
import type { Route } from "./route.ts";

/** Names the endpoint in telemetry. It is answered from the config, so it has no text to check. */
export const modelList: Dialect = {
  name: "models",
  path: "/models",
  model: "optional",
  validate: () => {},
  requestView: () => UNREADABLE,
  answerView: () => UNREADABLE,
};

/** `/v1/models` and `/v1/models/{id}`. */
export function listModels(exchange: Exchange, route: Route, path: string): Reply {
  exchange.caller = route.callers.identify(exchange.headers);
  const data = route.models
    .list(exchange.caller)
    .map((id) => ({ id, object: "model", created: 0, owned_by: "sluice" }));
  const wanted = path.slice("/v1/models/".length);
  if (wanted === "") return jsonReply(JSON.stringify({ object: "list", data }));
  const model = data.find(({ id }) => id === wanted || encodeURIComponent(id) === wanted);
  if (!model) throw invalidRequest("model_not_found", "this origin lists no such model", 404);
  return jsonReply(JSON.stringify(model));
}
