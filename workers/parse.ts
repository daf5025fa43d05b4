/** A process that turns files into passages. Its second thread ends it even while the first is stuck in a parser. */
import { MAX_PARSER_BYTES } from "../src/knowledge/extract/limits.ts";

const WATCH_MS = 100;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

if (Bun.isMainThread) {
  new Worker(import.meta.url, { smol: true });
  const loaded = Promise.all([import("../src/pool/rpc.ts"), import("../src/knowledge/extract/read.ts")]);
  process.on("disconnect", () => process.exit());
  process.on("message", async (message: import("../src/pool/rpc.ts").CallMessage) => {
    const [{ answerCall }, api] = await loaded;
    process.send?.(await answerCall(api, message));
  });
} else {
  const gateway = process.ppid;
  setInterval(() => {
    if (process.memoryUsage.rss() > MAX_PARSER_BYTES || !isAlive(gateway)) process.kill(process.pid, "SIGKILL");
  }, WATCH_MS);
}
