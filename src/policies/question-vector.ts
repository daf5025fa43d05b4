import type { Exchange } from "../core/exchange.ts";
import type { PolicyContext } from "../core/policy.ts";
import { viewOfText } from "../core/text.ts";
import type { Embedder } from "../knowledge/embedder.ts";
import { type EmbeddedQuery, embedQueryFor } from "../knowledge/embedders/query.ts";
import { lastQuestion } from "./turns.ts";

export type Screen = PolicyContext["screen"];

export interface QuestionVector extends EmbeddedQuery {
  /** The whole question, as screening left it. */
  text: string;
}

interface Shared {
  screened: Promise<string> | undefined;
  vectors: { embedder: Embedder; text: string; embedded: Promise<EmbeddedQuery> }[];
}

const byExchange = new WeakMap<Exchange, Shared>();

/**
 * The vector of a request's last question, which must exist. However many policies ask, the question is screened once
 * and goes to each embedder once. Without `screen`, it leaves as it is. Throws a guardrail's refusal, or ERR-268.
 */
export async function questionVector(
  exchange: Exchange,
  embedder: Embedder,
  screen: Screen | undefined,
): Promise<QuestionVector> {
  let shared = byExchange.get(exchange);
  if (!shared) byExchange.set(exchange, (shared = { screened: undefined, vectors: [] }));
  const asked = lastQuestion(exchange)?.text ?? "";
  // All of it is screened before any is cut, since no detector knows half of a secret.
  const text = screen ? await (shared.screened ??= screened(asked, exchange, screen)) : asked;
  let embedded = shared.vectors.find((entry) => entry.embedder === embedder && entry.text === text)?.embedded;
  if (!embedded) {
    embedded = embedQueryFor(exchange.caller, embedder, text, exchange.cancellation);
    shared.vectors.push({ embedder, text, embedded });
  }
  return { ...(await embedded), text };
}

async function screened(text: string, exchange: Exchange, screen: Screen): Promise<string> {
  const view = viewOfText("user", text);
  await screen(view, exchange);
  return view.segments[0]?.text ?? "";
}
