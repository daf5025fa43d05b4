/** The way back, the same for a model's answer and a stored one: check, keep, restore, then add Sluice's own fields. */
import type { StreamDialect } from "../core/dialect.ts";
import type { Exchange } from "../core/exchange.ts";
import { isObject, parseOrUndefined } from "../core/json.ts";
import { upstreamFailure } from "../core/refusal.ts";
import {
  type BinaryReply,
  jsonReply,
  type Reply,
  type ServerEvent,
  type StreamReply,
  type TextReply,
} from "../core/reply.ts";
import { UNREADABLE } from "../core/text.ts";
import type { Adapter } from "../guardrails/external/adapter.ts";
import { runAdapters } from "../guardrails/external/runner.ts";
import { guardStream, mustHold } from "../guardrails/streams/guard.ts";
import { filterParts, throughParts } from "../guardrails/streams/parts.ts";
import { Holding } from "../outbound/holding.ts";
import type { Route } from "./route.ts";
import { WholeAnswer } from "./whole-answer.ts";

type Events = AsyncIterable<ServerEvent[]>;

const MEDIA = /^(audio|image|video)\//i;

export function needsClearing(reply: Reply, exchange: Exchange, route: Route): boolean {
  return Boolean(
    route.guardrails.inspects("output", exchange) ||
    exchange.keepers ||
    exchange.placeholders?.canRestore ||
    exchange.answerExtras ||
    (exchange.stream && reply.kind === "text"),
  );
}

export function clearAnswer(reply: Reply, exchange: Exchange, route: Route): Promise<Reply> {
  if (reply.kind === "stream") return clearStream(reply, exchange, route);
  if (reply.kind === "binary") return clearBinary(reply, exchange, route);
  return clearText(reply, exchange, route, route.guardrails.adaptersFor(exchange).output);
}

async function clearBinary(reply: BinaryReply, exchange: Exchange, { guardrails }: Route): Promise<Reply> {
  // Sound and pictures hold no text for a built-in check; a vendor's posture covers every body that it does not see.
  if (!MEDIA.test(reply.contentType)) await guardrails.inspect(() => UNREADABLE, "output", exchange);
  else await runAdapters(guardrails.adaptersFor(exchange).output, UNREADABLE, "output", exchange);
  return reply;
}

async function clearText(reply: TextReply, exchange: Exchange, route: Route, adapters: Adapter[]): Promise<Reply> {
  const answer = new WholeAnswer(reply.body, exchange.dialect);
  if (route.guardrails.inspects("output", exchange)) {
    await route.guardrails.inspect(() => answer.view, "output", exchange, adapters);
  }
  if (exchange.keepers) keep({ ...reply, body: answer.serialise() }, exchange);
  if (exchange.placeholders?.canRestore) exchange.placeholders.restoreSegments(answer.view.segments);
  const extras = exchange.answerExtras?.();
  const { stream } = exchange.dialect;
  if (!exchange.stream || !stream || !answer.json) return { ...reply, body: answer.serialise(extras) };
  const events = stream.replay(answer.json, exchange.request.body);
  return { kind: "stream", events: withExtras([events], exchange) };
}

async function clearStream(reply: StreamReply, exchange: Exchange, route: Route): Promise<Reply> {
  const { guardrails } = route;
  const dialect = exchange.dialect.stream;
  if (!dialect) {
    await guardrails.inspect(() => UNREADABLE, "output", exchange);
    return reply;
  }
  const isSeen = guardrails.inspectsStreams(exchange);
  if (!isSeen) guardrails.passStream(exchange);
  const adapters = isSeen ? guardrails.adaptersFor(exchange).output : [];
  const source = guardrails.inspects("output", exchange) ? bounded(reply.events, route.maxBodySize) : reply.events;
  if (mustHold(guardrails, adapters, dialect, exchange)) {
    const assembler = dialect.assembler();
    for await (const events of source) for (const event of events) assembler.add(event);
    return clearText(jsonReply(JSON.stringify(assembler.answer())), exchange, route, adapters);
  }
  let events = guardStream(source, guardrails, adapters, dialect, exchange);
  const observers = adapters.filter((adapter) => !adapter.enforcing);
  if (exchange.keepers || observers.length > 0)
    events = observed(events, dialect, observers, exchange, route.maxBodySize);
  const { placeholders } = exchange;
  if (placeholders?.canRestore) {
    events = throughParts(events, dialect, (parts) =>
      filterParts(
        parts,
        () => placeholders.restoreFilter(),
        (segments) => placeholders.restoreSegments(segments),
      ),
    );
  }
  return { kind: "stream", events: exchange.answerExtras ? withExtras(events, exchange) : events };
}

function keep(answer: TextReply, exchange: Exchange): void {
  for (const keeper of exchange.keepers ?? []) keeper(answer);
}

// Each event repeats an envelope of about this size, which is not kept.
const ENVELOPE_CHARS = 256;

function keptSize(events: ServerEvent[]): number {
  return events.reduce((size, { data }) => size + Math.max(8, data.length - ENVELOPE_CHARS), 0);
}

/** A checked stream keeps its text, so it is bounded like a buffered answer. */
async function* bounded(source: Events, limit: number): AsyncGenerator<ServerEvent[]> {
  using holding = new Holding();
  for await (const events of source) {
    holding.add(keptSize(events));
    if (holding.size > limit) throw upstreamFailure("answer_too_large", "the answer is larger than max_body_size");
    yield events;
  }
}

/** Hands a stream that ended well, whole, to the keepers and to `logging_only` adapters. */
async function* observed(
  source: Events,
  dialect: StreamDialect,
  observers: Adapter[],
  exchange: Exchange,
  limit: number,
): AsyncGenerator<ServerEvent[]> {
  let assembler: ReturnType<StreamDialect["assembler"]> | undefined = dialect.assembler();
  using holding = new Holding();
  for await (const events of source) {
    if (assembler && !(holding.tryAdd(keptSize(events)) && holding.size <= limit)) {
      assembler = undefined;
      holding[Symbol.dispose]();
    }
    for (const event of events) assembler?.add(event);
    yield events;
  }
  if (!assembler) return;
  const answer = assembler.answer();
  keep(jsonReply(JSON.stringify(answer)), exchange);
  if (observers.length > 0) await runAdapters(observers, exchange.dialect.answerView(answer), "output", exchange);
}

async function* withExtras(source: Events | ServerEvent[][], exchange: Exchange): AsyncGenerator<ServerEvent[]> {
  let extras = exchange.answerExtras?.();
  for await (const events of source) {
    const [first, ...rest] = events;
    const data = extras && first && parseOrUndefined(first.data);
    yield isObject(data) ? [{ event: first?.event, data: JSON.stringify({ ...data, ...extras }) }, ...rest] : events;
    extras = undefined;
  }
}
