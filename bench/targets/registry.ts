import type { TargetName } from "../scenario.ts";
import { startFloor } from "./floor.ts";
import { startLitellm } from "./litellm.ts";
import { startPortkey } from "./portkey.ts";
import type { StartTarget } from "./target.ts";

export const starters: Record<TargetName, StartTarget> = {
  direct: async (row, { mock }) => ({ url: mock.modelUrl(row.model), async [Symbol.asyncDispose]() {} }),
  async sluice(row, context) {
    const { mock } = context;
    const { input = [], output = [] } = row.webhooks ?? {};
    const external = [...mock.webhooks(input), ...mock.webhooks(output, "post_call")];
    const config = await row.config?.(mock, context);
    const gateway = await context.startGateway(
      config ?? mock.config({ providers: [mock.provider(row.model)], guardrails: { external } }),
    );
    await row.setUp?.(gateway, context);
    return gateway;
  },
  floor: startFloor,
  portkey: startPortkey,
  litellm: startLitellm,
};
