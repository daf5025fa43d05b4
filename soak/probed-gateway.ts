/** `sluice serve`, with the probe, and with workers that fail when a request tells them to. */
import { restartAsGateway } from "../src/cli/runtime-settings.ts";
import { serve } from "../src/cli/serve.ts";
import "./probe.ts";

restartAsGateway();
await serve(process.argv.at(-1) as string, { workerEntry: new URL("./probed-worker.ts", import.meta.url) });
