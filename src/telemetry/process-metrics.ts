import { counter, gauge } from "./metrics.ts";

const memory = gauge("process_resident_memory_bytes", "Resident memory of the process, all threads together.", []);
const cpu = counter("process_cpu_seconds_total", "CPU time of the process, all threads together.", []);
const startTime = gauge("process_start_time_seconds", "When the process started, in seconds since 1970.", []);
const requests = gauge("requests_in_flight", "Requests and open streams held now.", []);
const bytes = gauge("request_bytes_in_flight", "Bytes of request bodies and large unread answers held now.", []);
const maxRequests = gauge("requests_in_flight_limit", "proxy.max_in_flight.", []);
const maxBytes = gauge("request_bytes_in_flight_limit", "proxy.max_bytes_in_flight.", []);

/** Call before a scrape, and in the front only: the threads' metrics are summed. */
export function measureProcess(
  held: { requests: number; bytes: number },
  limits: { max_in_flight: number; max_bytes_in_flight: number },
): void {
  const { user, system } = process.cpuUsage();
  cpu.of().set((user + system) / 1e6);
  memory.of().set(process.memoryUsage.rss());
  startTime.of().set(Math.round(performance.timeOrigin / 1000));
  requests.of().set(held.requests);
  bytes.of().set(held.bytes);
  maxRequests.of().set(limits.max_in_flight);
  maxBytes.of().set(limits.max_bytes_in_flight);
}
