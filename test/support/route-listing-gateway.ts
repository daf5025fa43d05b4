/** `sluice serve --config FILE` that logs each port's routes: give this file to `startGateway` as `entry`. */
import { Elysia } from "elysia";
import { serve } from "../../src/cli/serve.ts";
import { log } from "../../src/telemetry/log.ts";

const { compile } = Elysia.prototype;
Elysia.prototype.compile = function () {
  log.info({ routes: this.routes.map(({ method, path }) => `${method} ${path}`) }, "routes");
  return compile.call(this);
};
await serve(process.argv.at(-1));
