import { runTextJob } from "../src/config/text-jobs.ts";
import { answerCall, type CallMessage } from "../src/pool/rpc.ts";

declare const self: Worker;

self.onmessage = async ({ data }: MessageEvent<CallMessage>): Promise<void> =>
  self.postMessage(await answerCall({ runTextJob }, data));
