import { realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../core/refusal.ts";
import type { ConfigHome, Follower, HostList } from "./home.ts";
import type { LoadedConfig } from "./load.ts";
import { replaceFile } from "./replace-file.ts";
import { type ConfigVersion, isVersionOf, versionAfter, VersionHistory } from "./versions.ts";

/** A lone host: the file is the truth, and a push rewrites it. */
export class FileHome implements ConfigHome {
  readonly history: VersionHistory;
  readonly first: ConfigVersion;

  constructor(
    private readonly file: string,
    loaded: LoadedConfig,
  ) {
    this.history = new VersionHistory(join(loaded.config.proxy.data_dir, "config"));
    const latest = this.history.latest();
    this.first = latest?.text === loaded.text ? latest : versionAfter(latest, loaded, "start");
  }

  async newest(inForce: ConfigVersion): Promise<ConfigVersion> {
    return inForce;
  }

  async save({ source, text }: ConfigVersion): Promise<boolean> {
    if (source === "file") return true;
    try {
      const file = await realpath(this.file);
      await replaceFile(file, text, (await stat(file)).mode);
      return true;
    } catch (error) {
      const cause = `${this.file} cannot be replaced (${(error as NodeJS.ErrnoException).code})`;
      const message = `${cause}, so a restart would undo the change; edit the file, or make its folder writable`;
      throw new Refusal(409, "server_error", "config_not_writable", message);
    }
  }

  keep(version: ConfigVersion): Promise<void> {
    return this.history.keep(version);
  }

  async isEdit(text: string, newest: ConfigVersion): Promise<boolean> {
    return !isVersionOf(newest, text);
  }

  async hosts(self: Follower): Promise<HostList> {
    return { version: self.inForce.version, hosts: [{ ...self.report(), is_self: true }] };
  }
}
