import type { FromIngestWorker } from "../src/knowledge/ingest/ingestion.ts";
import { IngestService } from "../src/knowledge/ingest/service.ts";
import { answerCall, type CallMessage } from "../src/pool/rpc.ts";
import { sendLogsTo } from "../src/telemetry/log.ts";

declare const self: Worker;

const service = new IngestService();
const send = (message: FromIngestWorker): void => self.postMessage(message);

sendLogsTo((lines) => send({ kind: "log", lines }));
self.onmessage = async ({ data }: MessageEvent<CallMessage>): Promise<void> => send(await answerCall(service, data));
