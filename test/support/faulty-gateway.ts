/** `sluice serve --config FILE` with faulty workers: give this file to `startGateway` as `entry`. */
import { restartAsGateway } from "../../src/cli/runtime-settings.ts";
import { serve } from "../../src/cli/serve.ts";

restartAsGateway();
await serve(process.argv.at(-1), { workerEntry: new URL("./faulty-worker.ts", import.meta.url) });
