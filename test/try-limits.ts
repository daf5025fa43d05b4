/** Sends the costliest bodies on each side of the size limits to a fresh gateway each, and prints its peak memory. Linux only. */
import { configFor, startGateway } from "./support/gateway.ts";
import { answerOf, guardedAction, requestOf } from "./support/large-shapes.ts";
import { startMock } from "./support/mock.ts";

const MIB = 2 ** 20;
const TRIALS = `request:prose:1390000 request:prose:1400000 request:messages:200000 request:messages:900000
  request:parts:199000 request:parts:330000 request:tools:199000 request:tools:990000 request:keys:99000
  request:keys:990000 request:phones:100000 request:phones:1400000 request:escapes:11000000 request:nesting:999000
  request:nesting:11000000 answer:prose:1390000 answer:prose:1400000 answer:choices:199000 answer:choices:600000
  answer:parts:3000000 answer:addresses:1400000 answer:empties:11000000 request:prose:1390000:24
  request:messages:200000:24 request:escapes:11000000:8 request:tools:199000:100 document:txt:67108864 document:txt:67108865 document:csv:500000 document:csv:67000000`;

async function attempt(trial: string): Promise<string> {
  const [side, shape, count, atOnce = 1] = trial.split(":");
  const mock = startMock();
  const gateway = await startGateway(configFor(mock, { action: guardedAction(mock) }));
  const base = "/admin/projects/default/knowledge-bases/large";
  const line = shape === "csv" ? "a\n" : "The ferry sails at ten.\n";
  const body =
    side === "document"
      ? "".padEnd(Number(count), line)
      : (side === "request" ? requestOf : answerOf)(shape, Number(count));
  if (side === "answer") mock.onChat(() => new Response(body, { headers: { "content-type": "application/json" } }));
  if (side === "document") await gateway.admin(base, { method: "PUT", body: "{}" });
  const send = async (): Promise<number> => {
    const response = await (side === "document"
      ? gateway.admin(`${base}/documents/a.${shape}`, { method: "PUT", body })
      : gateway.post("/v1/chat/completions", side === "request" ? body : requestOf("prose", 1)));
    await response.bytes();
    return response.status;
  };
  const start = performance.now();
  const statuses = await Promise.all(Array.from({ length: Number(atOnce) }, send));
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  const peak = Number(/VmHWM:\s+(\d+)/.exec(await Bun.file(`/proc/${gateway.child.pid}/status`).text())?.[1]);
  await gateway.stop();
  mock.stop();
  const outcomes = [...Map.groupBy(statuses, String)].map(([status, { length }]) => `${length} × ${status}`);
  return `${trial}\t${(body.length / MIB).toFixed(1)} MiB\t${outcomes.join(", ")}\t${seconds} s\t${Math.round(peak / 1024)} MiB peak`;
}

for (const trial of Bun.argv.length > 2 ? Bun.argv.slice(2) : TRIALS.split(/\s+/)) console.log(await attempt(trial));
