import { Outbox } from "../core/outbox.ts";
import { answerCall, type CallMessage, type ResultMessage } from "../pool/rpc.ts";
import { sendLogsTo } from "../telemetry/log.ts";
import { StateService } from "./service.ts";
import { type FlatBatch, packResults, unpackCalls } from "./wire.ts";

/** From the front. `peer` numbers the thread at the other end of a port. */
export type ToStateActor =
  { kind: "join"; peer: number; port: MessagePort } | { kind: "leave"; peer: number } | CallMessage;
export type FromStateActor = { kind: "log"; lines: string } | ResultMessage;

/** The thread that owns what spans a host's request workers. */
export function runStateActor(front: Worker): void {
  const service = new StateService();
  const ports = new Map<number, MessagePort>();
  const tellFront = (message: FromStateActor): void => front.postMessage(message);
  sendLogsTo((lines) => tellFront({ kind: "log", lines }));

  function serve(port: MessagePort): void {
    const outbox = new Outbox<ResultMessage>((batch) => port.postMessage(packResults(batch)));
    const send = (result: ResultMessage): void => outbox.send(result);
    port.onmessage = ({ data }: { data: FlatBatch }): void => {
      for (const call of unpackCalls(data)) void answerCall(service, call).then(send);
    };
  }

  front.onmessage = ({ data }: MessageEvent<ToStateActor>): void => {
    if (data.kind === "call") return void answerCall(service, data).then(tellFront);
    ports.get(data.peer)?.close();
    ports.delete(data.peer);
    if (data.kind === "leave") return;
    ports.set(data.peer, data.port);
    serve(data.port);
  };
}
