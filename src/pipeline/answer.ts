import type { Exchange } from "../core/exchange.ts";
import type { Reply, TextReply } from "../core/reply.ts";
import { UNREADABLE, viewOfText } from "../core/text.ts";
import { parseJsonObject } from "../dialects/parse-json.ts";
import type { Guardrails } from "../guardrails/guardrails.ts";

/** The way back, the same for a model's answer and a cached one. */
export async function clearAnswer(reply: Reply, exchange: Exchange, guardrails: Guardrails): Promise<Reply> {
  if (!guardrails.inspects("output", exchange)) return reply;
  if (reply.kind === "text") return inspectText(reply, exchange, guardrails);
  if (reply.kind === "stream") guardrails.passStream(exchange);
  else await guardrails.inspect(UNREADABLE, "output", exchange);
  return reply;
}

async function inspectText(reply: TextReply, exchange: Exchange, guardrails: Guardrails): Promise<TextReply> {
  const parsed = parseJsonObject(reply.body, Infinity);
  const view =
    typeof parsed === "string" ? viewOfText("assistant", reply.body) : exchange.dialect.answerView(parsed.value);
  await guardrails.inspect(view, "output", exchange);
  if (typeof parsed === "string") return { ...reply, body: view.segments[0]?.text ?? "" };
  return { ...reply, body: (!view.changed && parsed.original) || JSON.stringify(parsed.value) };
}
