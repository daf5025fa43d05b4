import { connect } from "node:net";
import { configText, type Setting } from "./config.ts";
import { MARKER, passageOf, type Tenant, TENANTS } from "./marks.ts";
import type { RedisServer } from "./redis.ts";
import type { Subject } from "./subject.ts";
import { chatRequest, type Traffic } from "./traffic.ts";
import type { Mishap, Party, Upstreams } from "./upstreams.ts";

export interface Rig {
  setting: Setting;
  subject: Subject;
  upstreams: Upstreams;
  traffic: Traffic;
  redis: RedisServer | undefined;
}

/** `turn` is a number that no other fault of the run gets. */
type Fault = (rig: Rig, turn: number) => unknown;

const CALLS_SPOILED = 4;
const SPOILED_MS = 1000;
const RUDE_CLIENTS = 4;
const FLOOD = chatRequest("patient.test", "alpha", MARKER, { model: "flood", stream: true });

export const handbookOf = (tenant: Tenant): string => `/admin/projects/${tenant}/knowledge-bases/handbook`;

export async function ingest(subject: Subject, tenant: Tenant, edition: number): Promise<boolean> {
  const path = `${handbookOf(tenant)}/documents/rule-${edition % 3}.md`;
  return (await subject.admin(path, { method: "PUT", body: passageOf(tenant, edition) })).ok;
}

const inWorker =
  (order: string): Fault =>
  ({ traffic }) =>
    traffic.ask("plain", "alpha", false, ` ${order}`);

const spoil =
  (party: Party, ...mishaps: Mishap[]): Fault =>
  async ({ upstreams }) => {
    const pending = upstreams.mishaps[party];
    pending.push(...mishaps.flatMap((mishap) => Array<Mishap>(CALLS_SPOILED).fill(mishap)));
    await Bun.sleep(SPOILED_MS);
    pending.length = 0;
  };

/** Asks for a long stream, takes its first bytes, reads nothing for `holdMs`, and hangs up. */
function rudeClient({ traffic }: Rig, holdMs: number): Promise<unknown> {
  const { hostname, port, pathname } = new URL(traffic.endpoint);
  const headers = Object.entries({ ...FLOOD.headers, "content-length": FLOOD.body.length });
  const socket = connect(Number(port), hostname);
  socket.write(
    `POST ${pathname} HTTP/1.1\r\n${headers.map((pair) => `${pair.join(": ")}\r\n`).join("")}\r\n${FLOOD.body}`,
  );
  socket.once("data", () => {
    socket.pause();
    setTimeout(() => socket.destroy(), holdMs);
  });
  return new Promise((resolve) => socket.on("error", resolve).on("close", resolve));
}

const rudeClients =
  (holdMs: number): Fault =>
  (rig) =>
    Promise.all(Array.from({ length: RUDE_CLIENTS }, () => rudeClient(rig, holdMs)));

const FAULTS: Record<string, Fault> = {
  "worker exits": inWorker("FAULT_EXIT"),
  "worker throws": inWorker("FAULT_THROW"),
  "worker hangs": inWorker("FAULT_HANG"),
  "model stalls": spoil("model", "stall"),
  "model resets": spoil("model", "reset", "complain"),
  "vendor stalls": spoil("vendor", "stall"),
  "vendor resets": spoil("vendor", "reset", "complain"),
  "embedder fails": spoil("embedder", "stall", "reset"),
  "clients drop": rudeClients(0),
  "clients stop reading": rudeClients(1500),
  "documents change": ({ subject }, turn) => Promise.all(TENANTS.map((tenant) => ingest(subject, tenant, turn))),
  "config is pushed": ({ subject, setting }, turn) =>
    subject.admin("/admin/config", { method: "PUT", body: configText(setting, turn) }),
  "config is reloaded"({ subject, setting }, turn) {
    subject.writeConfig(configText(setting, turn));
    subject.child.kill("SIGHUP");
  },
  async "stdout blocks"({ subject }) {
    subject.logReader.kill("SIGSTOP");
    await Bun.sleep(2000);
    subject.logReader.kill("SIGCONT");
  },
};

async function restartRedis({ redis }: Rig): Promise<void> {
  await redis?.kill();
  await Bun.sleep(300);
  await redis?.start();
}

export const faultsFor = ({ redis }: Rig): [string, Fault][] =>
  Object.entries(redis ? { ...FAULTS, "Redis restarts": restartRedis } : FAULTS);
