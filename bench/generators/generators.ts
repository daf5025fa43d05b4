import { join } from "node:path";
import { type Random, SERIAL } from "../inputs.ts";
import type { LoadRow } from "../scenario.ts";

export interface Load {
  url: string;
  headers?: Record<string, string>;
  /** From `writeBodies`. */
  bodiesFile: string;
  seconds: number;
}

export interface Run {
  requests: number;
  seconds: number;
  failed: number;
  lastBadStatus?: number;
  /** Arrivals that found every connection busy. */
  dropped?: number;
  p50Us: number;
  p99Us: number;
  p999Us: number;
}

export const K6 = Bun.which(process.env.SLUICE_BENCH_K6 ?? "k6");

const MAX_BODIES = 256;
const MAX_BODIES_BYTES = 16e6;
const SERIALS_PER_RUN = 1e8;
const SEPARATOR = "\x1e";
let runs = 0;

export async function writeBodies(dir: string, random: Random, body: LoadRow["body"]): Promise<string> {
  const lines: string[] = [];
  for (let size = 0; lines.length < MAX_BODIES && size < MAX_BODIES_BYTES;) {
    const made = body(random);
    const line = typeof made === "string" ? made : JSON.stringify(made);
    lines.push(line);
    size += line.length;
  }
  const file = join(dir, `${crypto.randomUUID()}.bodies`);
  await Bun.write(file, lines.map((line) => line + SEPARATOR).join(""));
  return file;
}

// A generator inherits this process's core.
async function generate(command: string[], env: Record<string, string>, interruptAfterMs?: number): Promise<Run> {
  const stop = { timeout: interruptAfterMs, killSignal: "SIGINT" } as const;
  const child = Bun.spawn(command, { env: { ...process.env, ...env }, stderr: "pipe", ...stop });
  const [output, errors, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (exitCode !== 0) throw new Error(`${command[0]} failed: ${errors}`);
  const run: Run = JSON.parse(output.trim().split("\n").at(-1) ?? "");
  if (run.failed > 0) {
    const example = run.lastBadStatus ? `, such as with status ${run.lastBadStatus}` : "";
    throw new Error(`${run.failed} of ${run.requests} requests failed${example}`);
  }
  return run;
}

function headersOf(load: Load): Record<string, string> {
  return { "content-type": "application/json", ...load.headers };
}

/** Each connection sends its next request when the last is answered. Throws unless every status is 200. */
export function closedLoop(load: Load, connections: number): Promise<Run> {
  const headers = Object.entries(headersOf(load)).flatMap(([name, value]) => ["-H", `${name}: ${value}`]);
  const flags = ["-t1", `-c${connections}`, `-d${Math.ceil(load.seconds)}s`, "--timeout=30s", ...headers];
  const script = ["-s", join(import.meta.dir, "wrk.lua")];
  const scriptArguments = [load.bodiesFile, SERIAL, String(++runs * SERIALS_PER_RUN)];
  // wrk takes whole seconds only, but reports as usual when it is interrupted.
  const interruptAfterMs = Number.isInteger(load.seconds) ? undefined : Math.round(load.seconds * 1000);
  return generate(["wrk", ...flags, ...script, load.url, "--", ...scriptArguments], {}, interruptAfterMs);
}

/** Requests arrive on time whether or not earlier ones are answered, on up to `users` connections. */
export function fixedRate(load: Load, rate: number, users: number): Promise<Run> {
  const firstSerial = ++runs * SERIALS_PER_RUN;
  const settings = JSON.stringify({ ...load, headers: headersOf(load), placeholder: SERIAL, firstSerial, rate, users });
  const flags = ["--quiet", "--no-usage-report", "--address=", "--env", `LOAD=${settings}`];
  // On one core, k6's own garbage collection would be most of the tail that it reports.
  const rareCollection = { GOGC: "off", GOMEMLIMIT: "1GiB" };
  return generate([K6 ?? "k6", "run", ...flags, join(import.meta.dir, "k6.js")], rareCollection);
}
