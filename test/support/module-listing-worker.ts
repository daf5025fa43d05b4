/** A request worker that logs the modules it has loaded, again and again. */
import { runRequestWorker } from "../../src/pool/request-worker.ts";
import { log } from "../../src/telemetry/log.ts";

runRequestWorker(self);
setInterval(() => log.info({ modules: Object.keys(require.cache) }, "worker modules"), 100);
