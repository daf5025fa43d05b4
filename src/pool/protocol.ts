/** Messages between the front and a request worker. Hot ones are flat, which Bun copies without serialising. */
import type { Config } from "../config/schema.ts";
import type { PlaygroundCall, PlaygroundReport } from "../pipeline/playground-report.ts";
import type { Head } from "../pipeline/serve.ts";
import type { Decision } from "../telemetry/decisions.ts";
import type { MetricsSnapshot } from "../telemetry/metrics.ts";
import type { CallOutcomes } from "../telemetry/outcomes.ts";
import type { Trace, TraceSummary } from "../telemetry/traces.ts";
import type { CallMessage, ResultMessage } from "./rpc.ts";

/** A worker sends this much of a stream ahead of the client, then waits for credit. */
export const STREAM_WINDOW = 64 * 1024;

export interface RequestMessage {
  kind: "request";
  id: string;
  path: string;
  /** JSON. */
  headers: string;
  body: string | Uint8Array;
  size: number;
}

export type ToWorker =
  | RequestMessage
  | { kind: "credit"; id: string; size: number }
  | { kind: "cancel"; id: string }
  | { kind: "state_port"; port: MessagePort }
  | { kind: "state_lost" }
  | CallMessage;

export type AnswerMessage =
  | ({ kind: "reply"; id: string; body: string } & Head)
  | ({ kind: "begin"; id: string } & Head)
  | { kind: "chunk"; id: string; chunk: string | Uint8Array }
  | { kind: "end"; id: string; broken: boolean };

export type FromWorker = AnswerMessage | { kind: "log"; lines: string } | { kind: "state_wanted" } | ResultMessage;

export interface WorkerApi {
  /** Compiles a config and sets it aside. */
  prepare(config: Config): Promise<void>;
  /** Requests sent after this use the prepared config. */
  commit(): void;
  metrics(): MetricsSnapshot;
  trace(requestId: string): Trace | undefined;
  traces(limit: number): TraceSummary[];
  outcomes(): CallOutcomes[];
  decisions(): Decision[];
  /** A `cancel` message with the call's id ends it early. */
  playground(call: PlaygroundCall): Promise<PlaygroundReport>;
  /** Sends the log lines and spans still held. */
  flush(): Promise<void>;
}
