/** `sluice serve --config FILE` with faulty workers: give this file to `startGateway` as `entry`. */
import { liftFetchLimit } from "../../src/cli/fetch-limit.ts";
import { serve } from "../../src/cli/serve.ts";

liftFetchLimit();
await serve(process.argv.at(-1), { workerEntry: new URL("./faulty-worker.ts", import.meta.url) });
