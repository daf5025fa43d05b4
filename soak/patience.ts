const POLL_MS = 100;

/** Whether `holds` came true. It counts tries and not the clock, so a machine that was paused does not run out. */
export async function eventually(holds: () => unknown, seconds: number = 30): Promise<boolean> {
  for (let tries = (seconds * 1000) / POLL_MS; tries > 0; tries--) {
    if (await holds()) return true;
    await Bun.sleep(POLL_MS);
  }
  return false;
}
