import { Outbox } from "../core/outbox.ts";
import { limitHoldings } from "../outbound/holding.ts";
import { Deployment } from "../pipeline/deployment.ts";
import { serve } from "../pipeline/serve.ts";
import { stateLink } from "../state/link.ts";
import { recentDecisions } from "../telemetry/decisions.ts";
import { describeError, log, sendLogsTo } from "../telemetry/log.ts";
import { metricsSnapshot } from "../telemetry/metrics.ts";
import { recentOutcomes } from "../telemetry/outcomes.ts";
import { catchUp } from "../telemetry/request-record.ts";
import { spanExport, startSpans } from "../telemetry/spans.ts";
import { findTrace, recentTraces } from "../telemetry/traces.ts";
import type { FromWorker, RequestMessage, ToWorker, WorkerApi } from "./protocol.ts";
import { answerCall } from "./rpc.ts";
import { WorkerResponder } from "./worker-responder.ts";

const LOG_FLUSH_MS = 50;
const SIGN_OF_LIFE_MS = 50;

/** The actor that runs in each request worker. */
export function runRequestWorker(port: Worker): void {
  const outbox = new Outbox<FromWorker>((batch) => port.postMessage(batch));
  const responders = new Map<string, WorkerResponder>();
  let deployment: Deployment | undefined;
  let prepared: Deployment | undefined;
  let lines: string[] = [];
  let shownAt = 0;

  const flush = (): void => {
    if (lines.length > 0) outbox.send({ kind: "log", lines: lines.join("") });
    lines = [];
  };
  sendLogsTo((line) => {
    if (lines.push(line) === 1) setTimeout(flush, LOG_FLUSH_MS);
  });
  stateLink.askForPort = (): void => outbox.send({ kind: "state_wanted" });
  // The default would print the error, which may quote a request, and end the worker with all that it serves.
  process.on("unhandledRejection", (error) => log.error(describeError(error), "unhandled rejection"));

  const api: WorkerApi = {
    async prepare(config) {
      log.level = config.proxy.log_level;
      limitHoldings(config.proxy.max_bytes_in_flight);
      await startSpans(config);
      const compiled = await Deployment.compile(config);
      prepared?.release();
      prepared = compiled;
    },
    commit() {
      deployment?.release();
      deployment = prepared;
      prepared = undefined;
    },
    metrics: metricsSnapshot,
    trace: findTrace,
    traces: recentTraces,
    outcomes: recentOutcomes,
    decisions: recentDecisions,
    async playground(call) {
      const responder = new WorkerResponder(call.id, outbox, responders);
      try {
        const { runPlayground } = await import("../pipeline/playground.ts");
        return await runPlayground(call, deployment as Deployment, responder.cancellation);
      } finally {
        responders.delete(call.id);
      }
    },
    async flush() {
      flush();
      await spanExport?.flush();
    },
  };

  /** A heartbeat waits behind the backlog, so a worker that is getting through one says so itself. */
  function showLife(): void {
    const now = performance.now();
    if (now - shownAt < SIGN_OF_LIFE_MS) return;
    shownAt = now;
    port.postMessage([]);
  }

  function handle({ id, path, headers, body, size }: RequestMessage): void {
    showLife();
    const responder = new WorkerResponder(id, outbox, responders);
    const incoming = { requestId: id, path, headers: JSON.parse(headers), body, size };
    void serve(incoming, deployment as Deployment, responder, responder.cancellation);
  }

  port.onmessage = ({ data }: MessageEvent<ToWorker[]>): void => {
    for (const message of data) {
      if (message.kind === "request") handle(message);
      else if (message.kind === "credit") responders.get(message.id)?.credit(message.size);
      else if (message.kind === "cancel") responders.get(message.id)?.leave();
      else if (message.kind === "state_port") stateLink.attach(message.port);
      else if (message.kind === "state_lost") stateLink.lose();
      else {
        catchUp();
        void answerCall(api, message).then((result) => outbox.send(result));
      }
    }
  };
}
