import { closeSync, mkdtempSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ENVIRONMENT, WORKERS } from "./config.ts";
import type { Findings } from "./findings.ts";
import { credential } from "./marks.ts";
import { eventually } from "./patience.ts";
import type { Level } from "./probe.ts";

async function readLines(stream: ReadableStream<Uint8Array>, take: (lines: string) => void): Promise<void> {
  let rest = "";
  for await (const bytes of stream) {
    const text = rest + Buffer.from(bytes).toString("latin1");
    const end = text.lastIndexOf("\n") + 1;
    take(text.slice(0, end));
    rest = text.slice(end);
  }
}

/** The gateway's process. All that it prints, and all that its admin port answers, is searched for secrets. */
export class Subject {
  url = "";
  readonly child: Bun.Subprocess<"ignore", number, "pipe">;
  /** Reads the gateway's stdout. Stopping it blocks the pipe. */
  readonly logReader: Bun.Subprocess<"ignore", "pipe", "inherit">;
  #adminUrl = "";
  #stderr = "";
  readonly #dir = mkdtempSync(join(tmpdir(), "sluice-soak-"));
  readonly #file = join(this.#dir, "sluice.yaml");

  constructor(
    config: string,
    private readonly findings: Findings,
  ) {
    this.writeConfig(config);
    const pipe = join(this.#dir, "stdout");
    Bun.spawnSync(["mkfifo", pipe]);
    this.logReader = Bun.spawn(["cat", pipe]);
    const stdout = openSync(pipe, "w");
    this.child = Bun.spawn([process.execPath, join(import.meta.dir, "probed-gateway.ts"), this.#file], {
      env: { ...process.env, ...ENVIRONMENT },
      stdout,
      stderr: "pipe",
    });
    closeSync(stdout);
    void readLines(this.logReader.stdout, (lines) => this.#readLog(lines));
    void readLines(this.child.stderr, (lines) => {
      findings.searchForSecrets("stderr", lines);
      this.#stderr += lines;
    });
  }

  get isRunning(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  get lastWords(): string {
    return this.#stderr.slice(-2000);
  }

  async started(): Promise<void> {
    await eventually(() => this.url || !this.isRunning);
    if (!this.url) throw new Error(`the gateway did not start: ${this.lastWords}`);
  }

  writeConfig(text: string): void {
    writeFileSync(`${this.#file}.new`, text);
    renameSync(`${this.#file}.new`, this.#file);
  }

  async admin(path: string, init?: RequestInit): Promise<{ ok: boolean; text: string }> {
    const headers = { authorization: `Bearer ${credential("admin")}` };
    const response = await fetch(this.#adminUrl + path, { ...init, headers });
    const text = await response.text();
    this.findings.searchForSecrets(path, text);
    return { ok: response.ok, text };
  }

  /** Undefined if a thread did not report. */
  async level(): Promise<Level | undefined> {
    const start = this.#stderr.length;
    const reports = (): Level[] =>
      [...this.#stderr.slice(start).matchAll(/^level (.*)$/gm)].map(([, json]) => JSON.parse(json as string));
    this.child.kill("SIGUSR2");
    if (!(await eventually(() => reports().length > WORKERS, 3))) return undefined;
    return reports().reduce((sum, next) => ({
      ...next,
      heapMiB: sum.heapMiB + next.heapMiB,
      timers: sum.timers + next.timers,
    }));
  }

  stop(): void {
    for (const child of [this.child, this.logReader]) child.kill("SIGKILL");
    rmSync(this.#dir, { recursive: true, force: true, maxRetries: 3 });
  }

  #readLog(lines: string): void {
    this.findings.searchForSecrets("the log", lines);
    const surprise = /^.*"msg":"(request failed|unhandled rejection)".*$/m;
    if (lines.includes('"level":"error"') && surprise.test(lines))
      this.findings.fail("answers", `${surprise.exec(lines)}`);
    const listening = !this.url && /^.*"msg":"listening".*$/m.exec(lines);
    if (listening) ({ url: this.url, admin_url: this.#adminUrl } = JSON.parse(listening[0]));
  }
}
