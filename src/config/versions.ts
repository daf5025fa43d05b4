import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { isObject, parseOrUndefined } from "../core/json.ts";
import { replaceFile } from "./replace-file.ts";

export const VERSIONS_KEPT = 50;
const FORMAT = 1;

export type VersionSource = "start" | "file" | "push" | "rollback";

export interface VersionSummary {
  version: number;
  saved_at: string;
  source: VersionSource;
  /** Where it was made. */
  host: string;
}

export interface ConfigVersion extends VersionSummary {
  format: number;
  id: string;
  /**
   * Orders versions whose numbers cannot, as after Redis lost its data: the time, but always above the predecessor's.
   * A fleet's first version has 0, so that a file never outranks a push.
   */
  rank: number;
  /** References are unresolved. */
  text: string;
  /** The digest of the text as it was written, before its policies were put in order. */
  written: string;
}

export type VersionContent = Pick<ConfigVersion, "text" | "written">;

export function digestOf(text: string): string {
  return Bun.SHA256.hash(text, "base64url");
}

export function isVersionOf({ text, written }: VersionContent, candidate: string): boolean {
  return text === candidate || written === digestOf(candidate);
}

export function versionAfter(
  previous: ConfigVersion | undefined,
  { text, written }: VersionContent,
  source: VersionSource,
): ConfigVersion {
  const version = (previous?.version ?? 0) + 1;
  const rank = previous ? Math.max(Date.now(), previous.rank + 1) : 0;
  const saved_at = new Date().toISOString();
  return { format: FORMAT, id: crypto.randomUUID(), version, rank, saved_at, source, host: hostname(), text, written };
}

export function summaryOf({ version, saved_at, source, host }: VersionSummary): VersionSummary {
  return { version, saved_at, source, host };
}

/** Undefined for a record that is damaged, or in another release's format. */
export function parseVersion(record: string): ConfigVersion | undefined {
  const value = parseOrUndefined(record);
  const isKnown = isObject(value) && value.format === FORMAT && Number.isInteger(value.version);
  return isKnown && typeof value.text === "string" ? (value as unknown as ConfigVersion) : undefined;
}

/** The last versions on this host's disk, one file each. Only their owner can read them: they may hold secrets. */
export class VersionHistory {
  constructor(readonly directory: string) {}

  /** Newest first. */
  numbers(): number[] {
    return (existsSync(this.directory) ? readdirSync(this.directory) : [])
      .filter((name) => /^\d+\.json$/.test(name))
      .map((name) => Number.parseInt(name))
      .sort((left, right) => right - left);
  }

  latest(): ConfigVersion | undefined {
    const readable = this.numbers()
      .values()
      .map((number) => parseVersion(readFileSync(this.#fileOf(number), "utf8")));
    return readable.find(Boolean);
  }

  async read(number: number): Promise<ConfigVersion | undefined> {
    return Bun.file(this.#fileOf(number))
      .text()
      .then(parseVersion, () => undefined);
  }

  async list(): Promise<VersionSummary[]> {
    const summaries: VersionSummary[] = [];
    for (const number of this.numbers()) {
      const version = await this.read(number);
      if (version) summaries.push(summaryOf(version));
    }
    return summaries;
  }

  /** Makes `version` the latest. */
  async keep(version: ConfigVersion): Promise<void> {
    await this.write(version);
    for (const number of this.numbers())
      if (number > version.version || number <= version.version - VERSIONS_KEPT) await rm(this.#fileOf(number));
  }

  async write(version: ConfigVersion): Promise<void> {
    await mkdir(this.directory, { recursive: true, mode: 0o700 });
    await replaceFile(this.#fileOf(version.version), JSON.stringify(version), 0o600);
  }

  #fileOf(number: number): string {
    return join(this.directory, `${number}.json`);
  }
}
