/** `sluice serve --config FILE` that logs the modules its threads have loaded: give this file to `startGateway` as `entry`. */
import { serve } from "../../src/cli/serve.ts";
import { log } from "../../src/telemetry/log.ts";

await serve(process.argv.at(-1), { workerEntry: new URL("./module-listing-worker.ts", import.meta.url) });
log.info({ modules: Object.keys(require.cache) }, "modules");
