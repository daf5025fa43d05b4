import type { Context, LoadRow, TargetName } from "../scenario.ts";
import { startFloor } from "./floor.ts";
import { startLitellm } from "./litellm.ts";
import { startPortkey } from "./portkey.ts";
import type { GatewayConfig } from "./sluice.ts";
import type { StartTarget } from "./target.ts";

async function configFor(row: LoadRow, context: Context): Promise<GatewayConfig> {
  const { mock } = context;
  const { input = [], output = [] } = row.webhooks ?? {};
  const external = [...mock.webhooks(input), ...mock.webhooks(output, "post_call")];
  return (
    (await row.config?.(mock, context)) ??
    mock.config({ providers: [mock.provider(row.model)], guardrails: { external } })
  );
}

const startSluice: StartTarget = async (row, context) => {
  const config = await configFor(row, context);
  const gateway = await context.startGateway(config);
  await row.setUp?.(gateway, context);
  async function reconfigure(nextRow: LoadRow): Promise<boolean> {
    const next = await configFor(nextRow, context);
    if (config.proxy || next.proxy) return false;
    await gateway.deploy(next);
    await nextRow.setUp?.(gateway, context);
    return true;
  }
  return { ...gateway, reconfigure };
};

export const starters: Record<TargetName, StartTarget> = {
  direct: async (row, { mock }) => ({ url: mock.modelUrl(row.model), async [Symbol.asyncDispose]() {} }),
  sluice: startSluice,
  floor: startFloor,
  portkey: startPortkey,
  litellm: startLitellm,
};
