import { hostname } from "node:os";
import pLimit from "p-limit";
import { internalError, invalidRequest, Refusal } from "../core/refusal.ts";
import { describeError, log } from "../telemetry/log.ts";
import { counter, gauge } from "../telemetry/metrics.ts";
import { FileHome } from "./file-home.ts";
import type { ConfigHome, ConfigRefusal, Follower, HostList, HostReport } from "./home.ts";
import { type LoadedConfig, readConfigFile } from "./load.ts";
import { ConfigError, formatProblem } from "./problems.ts";
import { REDACTED } from "./references.ts";
import type { Config } from "./schema.ts";
import { textJob } from "./text-thread.ts";
import { type ConfigVersion, versionAfter, type VersionSource, type VersionSummary } from "./versions.ts";
import { watchFile } from "./watch.ts";

/** Readies a config everywhere it is used. The function it returns puts it into force, and cannot fail. */
export type PrepareConfig = (config: Config) => Promise<() => void>;

export interface Applied extends Pick<LoadedConfig, "moved" | "warnings"> {
  version: number;
}

/** `version` is the one in force, and `text` what would replace it, redacted. */
export interface Preview extends Applied {
  text: string;
}

/** The versions that a change may be based on. Undefined allows any. */
export type Bases = number[] | undefined;

const RETRY_REFUSED_MS = 5000;
const PROBLEMS_KEPT = 100;

const versionInForce = gauge("config_version", "The version of the config in force.", []);
const changes = counter("config_changes_total", "Changes of config.", ["outcome"]);

/** The config in force. Changes take turns, and one that fails leaves the old config enforcing. */
export class LiveConfig implements Follower {
  inForce: ConfigVersion;
  lastRefusal: ConfigRefusal | undefined;
  /** Why the file, or the fleet's newest version, is not in force. */
  #heldBack: ConfigRefusal | undefined;
  #unloadable: { id: string; at: number } | undefined;
  readonly #inTurn = pLimit(1);
  #watcher: Disposable | undefined;

  constructor(
    readonly file: string,
    public current: LoadedConfig,
    private readonly prepare: PrepareConfig,
    private readonly home: ConfigHome = new FileHome(file, current),
  ) {
    this.inForce = home.first;
    versionInForce.of().set(this.inForce.version);
    logNotices(current);
  }

  /** Begins to follow the file and the fleet. */
  start(): void {
    void this.#inTurn(() => this.#keep());
    this.#watcher = watchFile(this.file, (isUnchanged) => void this.reload(isUnchanged));
    this.home.follow?.(this);
  }

  async stop(): Promise<void> {
    this.#watcher?.[Symbol.dispose]();
    await this.#inTurn(() => {});
    await this.home.leave?.();
  }

  /** Restores redacted secrets, validates, orders, saves and deploys. */
  push(text: string, bases?: Bases): Promise<Applied> {
    return this.#change("push", bases, () => this.#restore(text));
  }

  /** Deploys an earlier version's text as a new version. */
  rollBack(number: number, bases?: Bases): Promise<Applied> {
    return this.#change("rollback", bases, async () => (await this.version(number)).text);
  }

  async preview(text: string, bases?: Bases): Promise<Preview> {
    const { version } = this.inForce;
    requireBase(this.inForce, bases);
    const { moved, warnings, text: ordered } = await this.#load("loadDraft", await this.#restore(text));
    return { version, moved, warnings, text: await textJob("redactConfig", ordered) };
  }

  /**
   * Reads the file. The watcher gives `isUnchanged`; without it, as on SIGHUP, references are resolved again even if
   * the text is the same. A refusal is logged and kept.
   */
  reload(isUnchanged?: () => Promise<boolean>): Promise<void> {
    return this.#inTurn(async () => {
      try {
        const text = await readConfigFile(this.file);
        if (isUnchanged && !(await isUnchanged())) return;
        const { localProxy } = this.home;
        // Secrets can be read again while Redis is away.
        let newest = await this.home.newest(this.inForce).catch(() => this.inForce);
        while (await this.home.isEdit(text, newest)) {
          if (isUnchanged) this.#requireWhole(text);
          if (await this.#succeed(newest, text, "file")) return;
          newest = await this.home.newest(this.inForce);
        }
        if (!isUnchanged || !Bun.deepEquals(localProxy, this.home.localProxy)) await this.#adopt(newest);
        else if (this.#heldBack?.source === "file") this.#heldBack = undefined;
      } catch (error) {
        this.#heldBack = this.#refuse(error, "file");
      }
    });
  }

  catchUp(): Promise<void> {
    return this.#inTurn(async () => {
      const newest = await this.home.newest(this.inForce);
      if (newest.id === this.inForce.id) return;
      // Tried again now and then, since a secret that it names may have arrived.
      const triedAt = this.#unloadable?.id === newest.id ? this.#unloadable.at : undefined;
      if (triedAt && Date.now() - triedAt < RETRY_REFUSED_MS) return;
      try {
        await this.#adopt(newest);
      } catch (error) {
        this.#unloadable = { id: newest.id, at: Date.now() };
        this.#heldBack = triedAt ? refusalOf(error, "fleet", newest) : this.#refuse(error, "fleet", newest);
      }
    });
  }

  /** In turn, so that the version just deployed is among them. */
  versions(): Promise<VersionSummary[]> {
    return this.#inTurn(() => this.home.history.list());
  }

  async version(number: number): Promise<ConfigVersion> {
    const version = number === this.inForce.version ? this.inForce : await this.home.history.read(number);
    if (!version) throw invalidRequest("version_not_found", "this host keeps no version with that number", 404);
    return version;
  }

  hosts(): Promise<HostList> {
    return this.home.hosts(this);
  }

  report(): HostReport {
    return {
      name: hostname(),
      pid: process.pid,
      started_at: new Date(performance.timeOrigin).toISOString(),
      version: this.inForce.version,
      state: this.#heldBack ? "refused" : "current",
      refusal: this.#heldBack,
      seen_at: new Date().toISOString(),
    };
  }

  #change(source: VersionSource, bases: Bases, textOf: () => Promise<string>): Promise<Applied> {
    return this.#inTurn(async () => {
      try {
        // Each further round means that another host's change went through.
        for (;;) {
          const newest = await this.home.newest(this.inForce);
          requireBase(newest, bases);
          if (await this.#succeed(newest, await textOf(), source)) break;
        }
      } catch (error) {
        this.#refuse(error, source);
        throw error;
      }
      return { version: this.inForce.version, moved: this.current.moved, warnings: this.current.warnings };
    });
  }

  /** A writer that died, or ran out of disk, can leave a valid beginning that lacks the guardrails. */
  #requireWhole(text: string): void {
    const before = this.inForce.text;
    if (text.endsWith("\n") || !before.endsWith("\n") || text.length >= before.trimEnd().length) return;
    const cause = `${this.file} has shrunk and lost its last line break, so it may be half written`;
    throw invalidRequest("file_cut_short", `${cause}; if it is whole, end it with a line break or send SIGHUP`);
  }

  async #restore(text: string): Promise<string> {
    return text.includes(REDACTED) ? textJob("restoreConfig", text, this.inForce.text) : text;
  }

  #load(job: "loadConfig" | "loadDraft", text: string): Promise<LoadedConfig> {
    const { localProxy } = this.home;
    return textJob(job, text, this.file, {
      environment: { ...process.env },
      running: this.current.config.proxy,
      localProxy,
    });
  }

  /** Makes `text` the version after `newest`. False if another host was quicker. */
  async #succeed(newest: ConfigVersion, text: string, source: VersionSource): Promise<boolean> {
    const loaded = await this.#load("loadDraft", text);
    const commit = await this.prepare(loaded.config);
    const next = versionAfter(newest, loaded, source);
    if (!(await this.home.save(next, newest))) return false;
    await this.#deploy(next, loaded, commit);
    return true;
  }

  async #adopt(version: ConfigVersion): Promise<void> {
    const loaded = await this.#load("loadConfig", version.text);
    await this.#deploy(version, loaded, await this.prepare(loaded.config));
  }

  async #deploy(version: ConfigVersion, loaded: LoadedConfig, commit: () => void): Promise<void> {
    commit();
    this.inForce = version;
    this.current = loaded;
    this.#heldBack = this.#unloadable = undefined;
    versionInForce.of().set(version.version);
    changes.of("deployed").inc();
    log.info({ version: version.version, source: version.source }, "config deployed");
    logNotices(loaded);
    await this.#keep();
  }

  /** The version is safe in its home, so a full disk does not undo it. */
  #keep(): Promise<void> {
    return this.home.keep(this.inForce).catch((error: NodeJS.ErrnoException) => {
      log.error({ cause: error.code ?? error.name }, "the config's version could not be kept in data_dir");
    });
  }

  #refuse(error: unknown, source: ConfigRefusal["source"], version?: ConfigVersion): ConfigRefusal {
    const refusal = (this.lastRefusal = refusalOf(error, source, version));
    const isForeseen = error instanceof ConfigError || error instanceof Refusal;
    const cause = isForeseen ? { problems: refusal.message.split("\n") } : describeError(error);
    changes.of("refused").inc();
    log.error({ source, version: refusal.version, ...cause }, "config refused; the previous one stays in force");
    return refusal;
  }
}

function requireBase({ version }: ConfigVersion, bases: Bases): void {
  if (!bases || bases.includes(version)) return;
  const message = `the config is now at version ${version}; read it again and repeat the change`;
  throw invalidRequest("stale_version", message, 412);
}

function refusalOf(error: unknown, source: ConfigRefusal["source"], version?: ConfigVersion): ConfigRefusal {
  const problems = error instanceof ConfigError ? error.problems.slice(0, PROBLEMS_KEPT) : [];
  const message =
    problems.map(formatProblem).join("\n") || (error instanceof Refusal ? error : internalError()).message;
  return { refused_at: new Date().toISOString(), source, version: version?.version, message, problems };
}

function logNotices({ moved, warnings }: LoadedConfig): void {
  for (const move of moved) log.warn(move, "policy moved");
  for (const warning of warnings) log.warn(formatProblem(warning));
}
