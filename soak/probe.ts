/** Loaded into the gateway's threads. On SIGUSR2, each collects its garbage and prints what it still holds. */
import { heapStats } from "bun:jsc";
import { readdirSync, writeSync } from "node:fs";

export interface Level {
  rssMiB: number;
  heapMiB: number;
  /** Sockets and files. */
  descriptors: number;
  timers: number;
}

function report(): void {
  Bun.gc(true);
  const { heapSize, protectedObjectTypeCounts } = heapStats();
  const level: Level = {
    rssMiB: Math.round(process.memoryUsage.rss() / 2 ** 20),
    heapMiB: Math.round(heapSize / 2 ** 20),
    descriptors: readdirSync("/dev/fd").length,
    timers: protectedObjectTypeCounts.Timeout ?? 0,
  };
  writeSync(2, `level ${JSON.stringify(level)}\n`);
}

const channel = new BroadcastChannel("probe");
channel.onmessage = report;
if (Bun.isMainThread) {
  process.on("SIGUSR2", () => {
    channel.postMessage("report");
    report();
  });
}
