import { expect, test } from "bun:test";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import manifest from "../package.json";

const root = join(import.meta.dir, "..");
const transpilers = { ts: new Bun.Transpiler({ loader: "ts" }), tsx: new Bun.Transpiler({ loader: "tsx" }) };
const shipped = manifest.files.filter((entry) => /^\w+$/.test(entry));

/** Static, lazy and `require`d; those of types alone are left out. */
const imports = [...new Bun.Glob(`{${shipped}}/**/*.{ts,tsx}`).scanSync(root)].flatMap((file) => {
  const source = readFileSync(join(root, file), "utf8").replace(/^#!.*/, "");
  const found = transpilers[file.split(".").at(-1)].scanImports(source);
  // The transpiler adds React for JSX, which the console compiles for Preact.
  return found.filter(({ path }) => !/^react($|\/)/.test(path)).map(({ path }) => ({ file, path }));
});

test("`dependencies` lists exactly the packages that shipped code imports", () => {
  const packages = imports
    .filter(({ path }) => !path.startsWith(".") && !isBuiltin(path))
    .map(({ path }) => /^(@[^/]+\/)?[^/]+/.exec(path)[0]);
  expect([...new Set(packages)].sort()).toEqual(Object.keys(manifest.dependencies).sort());
});

test("shipped code imports only files that are shipped", () => {
  const tops = imports
    .filter(({ path }) => path.startsWith("."))
    .map(({ file, path }) => relative(root, join(root, file, "..", path)).split("/")[0]);
  expect([...new Set(tops).difference(new Set([...shipped, "package.json"]))]).toEqual([]);
});

const hasSystemd = Boolean(Bun.which("systemd-analyze"));
if (!hasSystemd) console.warn("systemd-analyze is not on PATH, so the unit is not checked");

test.if(hasSystemd)("systemd finds no fault in the unit", async () => {
  const dir = mkdtempSync(join(tmpdir(), "sluice-unit-"));
  const file = join(dir, "sluice.service");
  // The check looks for each program, and Bun may be anywhere here.
  const unit = readFileSync(join(root, "config/systemd/sluice.service"), "utf8");
  writeFileSync(file, unit.replace("/usr/local/bin/bun", process.execPath));
  const { exitCode, stderr } = await Bun.$`systemd-analyze verify ${file}`.quiet().nothrow();
  rmSync(dir, { recursive: true });
  // An unknown setting is only a warning, and the host's own units may have theirs.
  expect(stderr.toString()).not.toContain("sluice.service");
  expect(exitCode).toBe(0);
});
