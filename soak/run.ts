import { seeded } from "../bench/inputs.ts";
import { configText, EMBEDDING } from "./config.ts";
import { faultsFor, handbookOf, ingest, type Rig } from "./faults.ts";
import { Findings } from "./findings.ts";
import { excessOver, settle } from "./level.ts";
import { TENANTS } from "./marks.ts";
import { eventually } from "./patience.ts";
import type { Level } from "./probe.ts";
import { type Kind, KINDS } from "./questions.ts";
import { RedisServer } from "./redis.ts";
import { Subject } from "./subject.ts";
import { Traffic } from "./traffic.ts";
import { Upstreams } from "./upstreams.ts";

export interface Options {
  /** The traffic ends at this count or after `seconds`, but not before every fault has struck. */
  requests: number;
  seconds: number;
  seed: number;
  /** The `redis-server` program, if state is to be kept in Redis. */
  redis?: string | undefined;
  unguarded?: boolean | undefined;
  onProgress?(sent: number): void;
}

export interface Report {
  requests: number;
  cacheHits: number;
  spanBatches: number;
  outcomes: Record<string, number>;
  faults: Record<string, number>;
  before: Level | undefined;
  after: Level | undefined;
  failures: Findings["failures"];
}

const WARM_UP_SHARE = 0.05;
const LONGEST_FAULT_GAP_MS = 1500;
const INSPECTION_GAP_MS = 500;
const RECORDS = ["traces", "decisions", "activity", "status", "config"];

async function fillHandbooks({ subject }: Rig): Promise<void> {
  for (const tenant of TENANTS) {
    const create = () => subject.admin(handbookOf(tenant), { method: "PUT", body: JSON.stringify(EMBEDDING) });
    const isFilled = await eventually(async () => (await create()).ok && (await ingest(subject, tenant, 0)));
    if (!isFilled) throw new Error(`could not fill a knowledge base: ${(await create()).text}`);
  }
}

/** Without this, a gateway that refused everything would pass. */
async function checkService({ traffic, setting }: Rig, findings: Findings): Promise<void> {
  for (const kind of Object.keys(KINDS) as Kind[]) {
    const mustBlock = !setting.unguarded && (kind === "forbidden" || kind === "provoking");
    for (const stream of [false, true]) {
      let outcome = "";
      const isServed = async () =>
        (outcome = await traffic.ask(kind, "bravo", stream)).endsWith(mustBlock ? "vendor" : "answered");
      if (!(await eventually(isServed))) return findings.fail("recovery", `a ${kind} request gets ${outcome}`);
    }
  }
}

/** Reads what the gateway says about its traffic, all through the run. */
async function inspect({ subject, traffic, redis }: Rig, findings: Findings, round: number): Promise<void> {
  findings.compareCounters((await subject.admin("/metrics")).text);
  await subject.admin(`/admin/traces/${traffic.lastRequestId}`);
  await subject.admin(`/admin/${RECORDS[round % RECORDS.length]}`);
  findings.searchForSecrets("a Redis key", `${await redis?.keys()}`);
}

/** Deals the faults in shuffled rounds. They overlap, but never with themselves. */
async function strike(rig: Rig, { seed, seconds }: Options, goesOn: () => boolean): Promise<Report["faults"]> {
  const random = seeded(seed + 1);
  const struck: Report["faults"] = {};
  let turn = 0;
  do {
    const deck = faultsFor(rig);
    const gapMs = Math.min(LONGEST_FAULT_GAP_MS, (seconds * 1000) / (deck.length + 3));
    const running = new Set<string>();
    while (deck.length > 0) {
      for (const [name, fault] of deck.splice(Math.floor(random() * deck.length), 1)) {
        struck[name] = (struck[name] ?? 0) + 1;
        running.add(name);
        void Promise.allSettled([fault(rig, ++turn)]).then(() => running.delete(name));
      }
      if (goesOn()) await Bun.sleep(gapMs);
    }
    if (!(await eventually(() => running.size === 0, 60))) throw new Error(`never ended: ${[...running].join(", ")}`);
  } while (goesOn());
  return struck;
}

async function drive(rig: Rig, options: Options, findings: Findings, report: Report): Promise<void> {
  const { subject, traffic } = rig;
  const startedAt = performance.now();
  const isBefore = (share: number): boolean =>
    subject.isRunning &&
    traffic.sent < options.requests * share &&
    performance.now() - startedAt < options.seconds * 1000 * share;
  const drain = async (): Promise<void> => {
    if (!(await eventually(() => traffic.open === 0, 60))) findings.fail("answers", `${traffic.open} never ended`);
  };

  traffic.start(() => isBefore(WARM_UP_SHARE));
  while (isBefore(WARM_UP_SHARE)) await Bun.sleep(50);
  await drain();
  await checkService(rig, findings);
  const before = (report.before = await settle(rig, findings, () => []));

  let isStriking = true;
  traffic.start(() => isStriking && subject.isRunning && traffic.sent < options.requests);
  report.faults = await strike(rig, options, () => isBefore(1)).finally(() => (isStriking = false));
  await drain();
  await checkService(rig, findings);
  report.after = await settle(rig, findings, (level) => (before ? excessOver(before, level) : []));
}

export async function soak(options: Options): Promise<Report> {
  const findings = new Findings();
  const upstreams = new Upstreams(findings);
  const redis = options.redis ? new RedisServer(options.redis) : undefined;
  await redis?.start();
  const setting = { upstreamUrl: upstreams.url, redisUrl: redis?.url, unguarded: options.unguarded ?? false };
  const subject = new Subject(configText(setting, 0), findings);
  const stop = (): void => {
    subject.stop();
    redis?.stop();
  };
  process.on("exit", stop);
  try {
    await subject.started();
    const traffic = new Traffic(subject.url, options.seed, findings);
    const rig: Rig = { setting, subject, upstreams, traffic, redis };
    await fillHandbooks(rig);
    const report = { faults: {}, outcomes: traffic.outcomes, failures: findings.failures } as Report;
    let isOver = false;
    const driving = drive(rig, options, findings, report)
      .catch((error) => findings.fail("recovery", `${error}`))
      .finally(() => (isOver = true));
    for (let round = 0, isLast = false; !isLast; round++) {
      await Promise.race([driving, Bun.sleep(INSPECTION_GAP_MS)]);
      isLast = isOver;
      await inspect(rig, findings, round).catch((error) => findings.fail("recovery", `the admin port: ${error}`));
      options.onProgress?.(traffic.sent);
    }
    if (!subject.isRunning) findings.fail("recovery", `the gateway exited: ${subject.lastWords.slice(-350)}`);
    return { ...report, requests: traffic.sent, cacheHits: traffic.cacheHits, spanBatches: upstreams.spanBatches };
  } finally {
    process.off("exit", stop);
    stop();
    void upstreams.server.stop(true);
  }
}
