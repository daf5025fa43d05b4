import { hostname } from "node:os";
import type { ConfigHome, Follower, HostList, HostReport } from "../config/home.ts";
import { textJob } from "../config/text-thread.ts";
import { type ConfigVersion, digestOf, isVersionOf, VERSIONS_KEPT } from "../config/versions.ts";
import type { JsonObject } from "../core/json.ts";
import { invalidRequest } from "../core/refusal.ts";
import type { FleetHistory } from "./history.ts";
import type { FleetStore } from "./store.ts";

const CHECK_EVERY_MS = 1000;

/** The newest of Redis's version and `known`. If that is `known`, Redis has lost it, and gets it back. */
export async function reconcile(store: FleetStore, known: ConfigVersion): Promise<ConfigVersion> {
  for (;;) {
    const stored = await store.newest(known);
    if (stored && (stored.id === known.id || stored.rank >= known.rank)) return stored;
    if (await store.replace(stored, known)) return known;
  }
}

export interface LocalFile {
  path: string;
  proxy: JsonObject;
  /** The rest of it. */
  shared: string;
}

/** A host of a fleet: Redis is the truth, and the file gives only `proxy` until someone edits it. */
export class FleetHome implements ConfigHome {
  localProxy: JsonObject;
  /** The newest version that this host has seen, whether or not it could load it. */
  #known: ConfigVersion;
  /** The file's shared part as last read, and the text that an edit of it starts from. */
  #fileText: string;
  #fileBase: string;
  /** The last version that another host made of its file, which may yet reach this host's. */
  #awaited: ConfigVersion | undefined;
  /** A restart keeps it. */
  readonly #id: string;
  #self: Follower | undefined;
  #timer: Timer | undefined;

  constructor(
    private readonly store: FleetStore,
    readonly history: FleetHistory,
    readonly first: ConfigVersion,
    private readonly file: LocalFile,
  ) {
    this.localProxy = file.proxy;
    this.#known = first;
    this.#fileText = this.#fileBase = file.shared;
    this.#id = digestOf(`${hostname()} ${history.directory}`);
  }

  async newest(): Promise<ConfigVersion> {
    return (this.#known = await reconcile(this.store, this.#known));
  }

  async save(next: ConfigVersion, previous: ConfigVersion): Promise<boolean> {
    if (!(await this.store.replace(previous, next))) return false;
    this.#known = next;
    if (next.source === "file") this.#fileBase = this.#fileText;
    return true;
  }

  async keep(version: ConfigVersion): Promise<void> {
    void this.#report();
    if (version.source === "file") this.#awaited = isVersionOf(version, this.#fileText) ? undefined : version;
    const missed = Math.min(version.version - (this.history.numbers()[0] ?? 0) - 1, VERSIONS_KEPT - 1);
    await this.history.keep(version);
    if (missed <= 0) return;
    for (const earlier of await this.store.lastVersions(missed + 1).catch(() => []))
      if (earlier.version < version.version) await this.history.write(earlier);
  }

  async isEdit(text: string, newest: ConfigVersion): Promise<boolean> {
    const proxy = await textJob("proxySection", text, this.file.path);
    const shared = await textJob("sharedText", text);
    if (!proxy.redis)
      throw invalidRequest("left_fleet", `${this.file.path} lacks proxy.redis; restart to leave the fleet`);
    // Throws unless the section is valid, so that a mistake in it cannot keep later versions out.
    await textJob("loadConfig", "origins: {}", this.file.path, { localProxy: proxy });
    this.localProxy = proxy;
    for (const seen of [this.#fileText, shared]) if (isVersionOf(newest, seen)) this.#fileBase = seen;
    // A shared file that arrives late is no edit, and must not undo a rollback made meanwhile.
    if (this.#awaited && isVersionOf(this.#awaited, shared)) [this.#fileBase, this.#awaited] = [shared, undefined];
    this.#fileText = shared;
    if (shared === this.#fileBase) return false;
    if (isVersionOf(newest, this.#fileBase)) return true;
    const cause = `${this.file.path} was edited, but is not based on the fleet's version ${newest.version}`;
    throw invalidRequest("stale_version", `${cause}; to replace that version anyway, run \`sluice config push\``, 412);
  }

  async hosts(self: Follower): Promise<HostList> {
    const [stored, others] = await Promise.all([this.store.newest(this.#known), this.store.reports()]).catch(() => []);
    const version = (stored ?? this.#known).version;
    const stateOf = (host: HostReport): HostReport["state"] =>
      host.state === "current" && host.version !== version ? "behind" : host.state;
    const hosts = [...new Map(others).set(this.#id, self.report())]
      .map(([id, host]) => ({ ...host, state: stateOf(host), is_self: id === this.#id }))
      .sort((left, right) => left.name.localeCompare(right.name) || left.pid - right.pid);
    return { version, redis: others ? "reachable" : "unreachable", hosts };
  }

  follow(self: Follower): void {
    this.#self = self;
    let isWaiting = false;
    let running: Promise<void> = Promise.resolve();
    // One check runs and at most one waits, however many announcements arrive.
    const check = (): void => {
      if (isWaiting) return;
      isWaiting = true;
      running = running.then(async () => {
        isWaiting = false;
        await this.#self?.catchUp().catch(() => {});
        await this.#report();
      });
    };
    this.store.onChange(check);
    this.#timer = setInterval(check, CHECK_EVERY_MS).unref();
  }

  async leave(): Promise<void> {
    clearInterval(this.#timer);
    this.#self = undefined;
    await this.store.forget(this.#id).catch(() => {});
    this.store.close();
  }

  /** The connection logs an outage itself, and the next check reports again. */
  async #report(): Promise<void> {
    if (this.#self) await this.store.report(this.#id, this.#self.report()).catch(() => {});
  }
}
