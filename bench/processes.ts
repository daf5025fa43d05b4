import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** Holds peers and results. Git ignores the default. */
export const CACHE = resolve(process.env.SLUICE_BENCH_CACHE ?? join(import.meta.dir, "../.cache/bench"));

// /proc counts CPU time in hundredths of a second.
const TICK_US = 10_000;

function statusField(pid: number | "self", field: string): string {
  return new RegExp(`^${field}:\\s*(\\S+)`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? "";
}

const allowed = statusField("self", "Cpus_allowed_list").split(/[,-]/).map(Number);
export const CORES = { gateway: allowed[0] ?? 0, load: allowed.at(-1) ?? 0 };

const running = new Set<Bun.Subprocess>();
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

export interface Service extends AsyncDisposable {
  pid: number;
  /** Polls until `probe` gives something truthy. Fails with the end of the log if the process ends first. */
  until<Value>(probe: () => Value | Promise<Value>): Promise<NonNullable<Value>>;
}

/** Starts a process on one core, with its output in the file `log`. */
export function startService(command: string[], core: number, log: string, env: Record<string, string> = {}): Service {
  const errors = `${log}.stderr`;
  const child = Bun.spawn(["taskset", "-c", String(core), ...command], {
    env: { ...process.env, ...env },
    stdout: Bun.file(log),
    stderr: Bun.file(errors),
  });
  running.add(child);
  return {
    pid: child.pid,
    async until(probe) {
      const deadline = Date.now() + 60_000;
      while (child.exitCode === null && child.signalCode === null && Date.now() < deadline) {
        const value = await probe();
        if (value) return value;
        await Bun.sleep(2);
      }
      throw new Error(`${command.join(" ")} did not start: ${readFileSync(errors, "utf8").slice(-2000)}`);
    },
    async [Symbol.asyncDispose]() {
      child.kill("SIGKILL");
      await child.exited;
      running.delete(child);
    },
  };
}

export function freePort(): number {
  using server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return server.port;
}

export function answers(url: string): Promise<boolean> {
  return fetch(url).then(
    () => true,
    () => false,
  );
}

function statUs(file: string): number {
  const stat = readFileSync(file, "utf8");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return (Number(fields[11]) + Number(fields[12])) * TICK_US;
}

/** CPU time so far in µs: of all threads, of the main one (Sluice's front), and of the one that runs every `fetch`. */
export function cpuUs(pid: number): { process: number; front: number; client: number } {
  const threads = `/proc/${pid}/task`;
  const client = readdirSync(threads).find((id) => threadName(`${threads}/${id}`) === "HTTP Client");
  return {
    process: statUs(`/proc/${pid}/stat`),
    front: statUs(`${threads}/${pid}/stat`),
    client: client ? statUs(`${threads}/${client}/stat`) : 0,
  };
}

function threadName(folder: string): string | undefined {
  try {
    return readFileSync(`${folder}/comm`, "utf8").trim();
  } catch {
    // It ended after the listing.
    return undefined;
  }
}

export function rssMb(pid: number): number {
  return (Number(statusField(pid, "VmRSS")) * 1024) / 1e6;
}

export function idleUs(core: number): number {
  const line = new RegExp(`^cpu${core} .*`, "m").exec(readFileSync("/proc/stat", "utf8"))?.[0] ?? "";
  const fields = line.split(" ");
  return (Number(fields[4]) + Number(fields[5])) * TICK_US;
}
