import { dirname } from "node:path";
import { version } from "../package.json";
import { K6 } from "./generators/generators.ts";
import { PORTKEY_VERSION } from "./targets/portkey.ts";

async function firstMatch(command: string[], pattern: RegExp = /\d+\.\d+\.\d+/): Promise<string | undefined> {
  return pattern.exec(
    await Bun.$`${command}`
      .cwd(import.meta.dir)
      .nothrow()
      .text(),
  )?.[0];
}

/** Read from the metadata beside it, because `litellm --version` takes as long as its start. */
async function litellmVersion(): Promise<string | undefined> {
  const program = Bun.which(process.env.SLUICE_BENCH_LITELLM ?? "litellm");
  if (!program) return undefined;
  const metadata = new Bun.Glob("**/site-packages/litellm-*.dist-info/METADATA");
  const [file] = metadata.scanSync({ cwd: dirname(program).replace(/\/bin$/, "") });
  return file && /litellm-([\d.]+)\.dist-info/.exec(file)?.[1];
}

/** Of the programs that are installed. */
export async function versions(): Promise<Record<string, string>> {
  const commit = await firstMatch(["git", "rev-parse", "--short", "HEAD"], /\w+/);
  const all = {
    Sluice: commit ? `${version} (${commit})` : version,
    Bun: Bun.version,
    Portkey: PORTKEY_VERSION,
    LiteLLM: await litellmVersion(),
    Redis: await firstMatch(["redis-server", "--version"]),
    wrk: await firstMatch(["wrk", "--version"]),
    k6: K6 && (await firstMatch([K6, "version"])),
  };
  return Object.fromEntries(Object.entries(all).flatMap(([name, found]) => (found ? [[name, found]] : [])));
}
