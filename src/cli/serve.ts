import { ConfigError, formatProblem } from "../config/problems.ts";
import { describeError, log } from "../telemetry/log.ts";
import { type Gateway, type GatewayOptions, startGateway } from "./gateway.ts";

/** Starts the gateway and gives it the process's signals. */
export async function serve(file: string, options?: GatewayOptions): Promise<Gateway> {
  const gateway = await startGateway(file, options);
  let draining: Promise<void> | undefined;
  for (const signal of ["SIGTERM", "SIGINT"] as const) {
    process.on(signal, () => void (draining ??= gateway.drain().then(() => process.exit(0))));
  }
  process.on("SIGHUP", () => {
    gateway.live.reload().catch((error: unknown) => {
      const fields =
        error instanceof ConfigError ? { problems: error.problems.map(formatProblem) } : describeError(error);
      log.error(fields, "config refused; the previous one stays in force");
    });
  });
  process.on("unhandledRejection", (error) => log.error(describeError(error), "unhandled rejection"));
  return gateway;
}
