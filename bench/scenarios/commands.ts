import { join } from "node:path";
import { prose } from "../inputs.ts";
import { PROVIDER_KEY } from "../mock/client.ts";
import { answers, CORES, freePort, startService } from "../processes.ts";
import type { Context, Figures, Measurement } from "../scenario.ts";
import { ADMIN_TOKEN, CLI } from "../targets/sluice.ts";
import { timeOnce } from "../timing.ts";

async function demoMs(dir: string): Promise<number> {
  const [port, start] = [freePort(), performance.now()];
  const ports = [`--port=${port}`, "--admin-port=0", "--model-port=0", "--webhook-port=0"];
  await using demo = startService([process.execPath, CLI, "demo", ...ports], CORES.gateway, join(dir, "demo.log"), {
    TMPDIR: dir,
  });
  await demo.until(() => answers(`http://127.0.0.1:${port}`));
  return performance.now() - start;
}

async function measure({ mock, dir, random, startGateway }: Context): Promise<Figures> {
  const gateway = await startGateway(mock.config());
  await Bun.write(join(dir, "guide.md"), prose(random, 100_000));
  const admin = ["--admin-url", gateway.adminUrl];
  const kb = [...admin, "--project", "default"];
  const commands: Record<string, string[]> = {
    "--version": [],
    init: [],
    check: ["--config", gateway.configFile],
    console: admin,
    "kb create": ["guides", ...kb],
    "kb add": ["guides", "guide.md", ...kb],
    "kb list": kb,
    "kb search": ["guides", "refund", ...kb],
    "kb reindex": ["guides", ...kb],
    "kb remove": ["guides", "guide.md", ...kb],
    "kb delete": ["guides", ...kb],
    "config push": ["next.yaml", ...admin],
    "config show": admin,
    "config versions": admin,
    "config rollback": ["1", ...admin],
    "config status": admin,
  };
  await Bun.write(
    join(dir, "next.yaml"),
    (await Bun.file(gateway.configFile).text()).replace("name: mock", "name: next"),
  );
  const env = { ...process.env, SLUICE_ADMIN_TOKEN: ADMIN_TOKEN, BENCH_PROVIDER_KEY: PROVIDER_KEY };
  const figures: Figures = {};
  for (const [command, rest] of Object.entries(commands)) {
    const words = command.split(" ");
    figures[`${words.join("_").replace("--", "")}_ms`] = await timeOnce(async () => {
      const { exitCode, stderr } = await Bun.$`${process.execPath} ${CLI} ${words} ${rest}`
        .cwd(dir)
        .env(env)
        .quiet()
        .nothrow();
      if (exitCode !== 0) throw new Error(`sluice ${command} failed: ${stderr}`);
    });
  }
  return { ...figures, demo_ms: await demoMs(dir) };
}

export default [
  { name: "commands", description: "each CLI command from start to exit, and `demo` until it answers", measure },
] satisfies Measurement[];
