import { chmod, open, realpath, rename, stat } from "node:fs/promises";
import { log } from "../telemetry/log.ts";
import { loadConfig, type LoadedConfig, readConfigFile } from "./load.ts";
import { formatProblem } from "./problems.ts";
import { redactConfig, restoreConfig } from "./redact.ts";
import type { Config } from "./schema.ts";

/** Readies a config everywhere it is used. The function it returns puts it into force, and cannot fail. */
export type PrepareConfig = (config: Config) => Promise<() => void>;

export interface Applied extends Pick<LoadedConfig, "moved" | "warnings"> {
  version: number;
}

/** The config in force. Changes take turns, and one that fails leaves the old config enforcing. */
export class LiveConfig {
  version: number = 1;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    readonly file: string,
    public current: LoadedConfig,
    private readonly prepare: PrepareConfig,
  ) {
    logNotices(current);
  }

  /** The text in force, without its secrets. */
  redactedText(): string {
    return redactConfig(this.current.text);
  }

  /** Restores redacted secrets, validates, orders, saves and deploys. */
  push(text: string): Promise<Applied> {
    return this.#inTurn(() => this.#apply(restoreConfig(text, this.current.text), true));
  }

  reload(): Promise<Applied> {
    return this.#inTurn(async () => this.#apply(await readConfigFile(this.file), false));
  }

  #inTurn(change: () => Promise<Applied>): Promise<Applied> {
    const result = this.#turn.then(change);
    this.#turn = result.catch(() => {});
    return result;
  }

  async #apply(text: string, save: boolean): Promise<Applied> {
    const loaded = loadConfig(text, this.file, { running: this.current.config.proxy });
    const commit = await this.prepare(loaded.config);
    if (save) await replaceFile(this.file, loaded.text);
    commit();
    this.current = loaded;
    log.info({ version: ++this.version }, "config deployed");
    logNotices(loaded);
    return { version: this.version, moved: loaded.moved, warnings: loaded.warnings };
  }
}

function logNotices({ moved, warnings }: LoadedConfig): void {
  for (const move of moved) log.warn(move, "policy moved");
  for (const warning of warnings) log.warn(formatProblem(warning));
}

async function replaceFile(link: string, text: string): Promise<void> {
  const file = await realpath(link);
  const temporary = `${file}.${process.pid}.tmp`;
  await using handle = await open(temporary, "w", 0o600);
  await handle.writeFile(text);
  await handle.sync();
  await chmod(temporary, (await stat(file)).mode);
  await rename(temporary, file);
}
