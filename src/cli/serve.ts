import { describeError, log } from "../telemetry/log.ts";
import { type Gateway, type GatewayOptions, startGateway } from "./gateway.ts";

/** Starts the gateway and gives it the process's signals. */
export async function serve(file: string, options?: GatewayOptions): Promise<Gateway> {
  const gateway = await startGateway(file, options);
  gateway.live.start();
  log.info({ console_url: gateway.adminUrl }, "the console is ready; `sluice console` prints a link that signs you in");
  let draining: Promise<void> | undefined;
  const drain = async (): Promise<void> => {
    await Promise.all([gateway.live.stop(), gateway.drain()]);
    process.exit(0);
  };
  for (const signal of ["SIGTERM", "SIGINT"] as const) {
    process.on(signal, () => void (draining ??= drain()));
  }
  process.on("SIGHUP", () => void gateway.live.reload());
  process.on("unhandledRejection", (error) => log.error(describeError(error), "unhandled rejection"));
  return gateway;
}
