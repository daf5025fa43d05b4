import { join } from "node:path";
import { answers, CORES, freePort, startService } from "../processes.ts";
import { type StartTarget, webhookUrls } from "./target.ts";

export const startFloor: StartTarget = async (row, context) => {
  const port = freePort();
  const setup = JSON.stringify({
    port,
    model: context.mock.modelUrl(row.model),
    input: webhookUrls(row, context, "input"),
    output: webhookUrls(row, context, "output"),
  });
  const command = [process.execPath, join(import.meta.dir, "floor-server.ts"), setup];
  const service = startService(command, CORES.gateway, join(context.dir, "floor.log"));
  const url = `http://127.0.0.1:${port}`;
  await service.until(() => answers(url));
  return { ...service, url };
};
