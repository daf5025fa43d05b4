/** `sluice serve --config FILE` that logs the modules its front has loaded: give this file to `startGateway` as `entry`. */
import { serve } from "../../src/cli/serve.ts";
import { log } from "../../src/telemetry/log.ts";

await serve(process.argv.at(-1));
log.info({ modules: Object.keys(require.cache) }, "modules");
