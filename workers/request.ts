import { runRequestWorker } from "../src/pool/request-worker.ts";

declare const self: Worker;

runRequestWorker(self);
