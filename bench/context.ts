import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { seeded } from "./inputs.ts";
import { Mock } from "./mock/client.ts";
import type { Context, Options, Scenario } from "./scenario.ts";
import { startGateway } from "./targets/sluice.ts";

/** Runs `work` with a fresh mock and folder, and leaves no process or file behind. */
export async function withContext<Result>(
  file: string,
  scenario: Scenario,
  { seed, quick }: Options,
  work: (context: Context) => Promise<Result>,
): Promise<Result> {
  await using started = new AsyncDisposableStack();
  const dir = started.use(mkdtempDisposableSync(join(tmpdir(), "sluice-bench-"))).path;
  return await work({
    mock: started.use(await Mock.start(file, scenario.name, dir)),
    random: seeded(seed),
    quick,
    dir,
    startGateway: async (config, options) => started.use(await startGateway(dir, config, options)),
  });
}
