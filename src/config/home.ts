import type { JsonObject } from "../core/json.ts";
import type { Problem } from "./problems.ts";
import type { ConfigVersion, VersionHistory, VersionSource } from "./versions.ts";

/** Why a change was not made. It holds no value from the config. */
export interface ConfigRefusal {
  refused_at: string;
  source: VersionSource | "fleet";
  /** Of a fleet's version that this host could not load. */
  version?: number | undefined;
  message: string;
  problems: Problem[];
}

export interface HostReport {
  name: string;
  pid: number;
  started_at: string;
  version: number;
  /** `refused`: the file, or the fleet's newest version, could not be loaded here. */
  state: "current" | "behind" | "refused" | "silent";
  refusal?: ConfigRefusal | undefined;
  seen_at: string;
}

export interface HostList {
  /** The newest version. */
  version: number;
  redis?: "reachable" | "unreachable";
  hosts: (HostReport & { is_self: boolean })[];
}

/** What a home may ask of the running gateway. */
export interface Follower {
  readonly inForce: ConfigVersion;
  /** Puts the newest version into force, if it is not. */
  catchUp(): Promise<void>;
  report(): HostReport;
}

/** Where the true config is kept: in the file, or in a fleet's Redis. */
export interface ConfigHome {
  readonly history: VersionHistory;
  /** The version that the gateway starts with. */
  readonly first: ConfigVersion;
  /** In a fleet, the `proxy` section of this host's file. */
  readonly localProxy?: JsonObject;
  newest(inForce: ConfigVersion): Promise<ConfigVersion>;
  /** False if `previous` is no longer the newest. */
  save(next: ConfigVersion, previous: ConfigVersion): Promise<boolean>;
  /** Records on this host that a version is in force. */
  keep(version: ConfigVersion): Promise<void>;
  /** Takes in the file's text, and tells whether it should become a new version. */
  isEdit(text: string, newest: ConfigVersion): Promise<boolean>;
  hosts(self: Follower): Promise<HostList>;
  follow?(self: Follower): void;
  leave?(): Promise<void>;
}
