import { CLI } from "./gateway.ts";

/** Runs one `sluice` command to its end. */
export async function sluice(args, { cwd = undefined, env = {} } = {}) {
  const options = { cwd, env: { ...process.env, ...env }, stdout: "pipe", stderr: "pipe" } as const;
  const child = Bun.spawn([process.execPath, CLI, ...args], options);
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { stdout, stderr, code };
}
