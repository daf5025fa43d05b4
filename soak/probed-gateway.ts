/** `sluice serve`, with the probe, and with workers that fail when a request tells them to. */
import { liftFetchLimit } from "../src/cli/fetch-limit.ts";
import { serve } from "../src/cli/serve.ts";
import "./probe.ts";

liftFetchLimit();
await serve(process.argv.at(-1) as string, { workerEntry: new URL("./probed-worker.ts", import.meta.url) });
