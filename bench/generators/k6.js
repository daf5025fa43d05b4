import { SharedArray } from "k6/data";
import execution from "k6/execution";
import http from "k6/http";
import { Trend } from "k6/metrics";

const { url, headers, bodiesFile, placeholder, firstSerial, rate, seconds, users } = JSON.parse(globalThis.__ENV.LOAD);
const bodies = new SharedArray("bodies", () => open(bodiesFile).split("\x1e").slice(0, -1));
// The first second opens the connections, and is not timed.
const timed = new Trend("timed");
http.setResponseCallback(http.expectedStatuses(200));

export const options = {
  discardResponseBodies: true,
  summaryTrendStats: ["p(50)", "p(99)", "p(99.9)"],
  scenarios: { load: { executor: "constant-arrival-rate", rate, duration: `${seconds + 1}s`, preAllocatedVUs: users } },
};

export default function send() {
  const serial = firstSerial + execution.scenario.iterationInTest;
  const body = bodies[serial % bodies.length].replace(placeholder, String(serial).padStart(placeholder.length, "0"));
  const { timings } = http.post(url, body, { headers });
  if (serial - firstSerial >= rate) timed.add(timings.duration);
}

export function handleSummary({ metrics }) {
  const latency = metrics.timed.values;
  const run = {
    requests: metrics.http_reqs.values.count,
    seconds: seconds + 1,
    // Of this rate metric, a "pass" is a request that failed.
    failed: metrics.http_req_failed.values.passes,
    dropped: metrics.dropped_iterations?.values.count ?? 0,
    p50Us: latency["p(50)"] * 1000,
    p99Us: latency["p(99)"] * 1000,
    p999Us: latency["p(99.9)"] * 1000,
  };
  return { stdout: JSON.stringify(run) };
}
