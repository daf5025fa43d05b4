import { expect, test } from "bun:test";
import {
  cpSync,
  appendFileSync,
  mkdirSync,
  readdirSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { VERSIONS_KEPT } from "../src/config/versions.ts";
import { sluice } from "./support/cli.ts";
import { ADMIN_TOKEN, configFor, startGateway, until } from "./support/gateway.ts";
import { PROVIDER_KEY } from "./support/mock.ts";
import { refusal, useGateway } from "./support/suite.ts";

const { mock, gateway, guard } = useGateway();
const guarded = (name, fields = {}) =>
  configFor(mock, { action: { guardrails: { external: [mock.webhook({ name, ...fields })] } } });
const textOf = (name, fields = {}) => gateway.toYaml(guarded(name, fields));
const enforcer = async () => (await (await gateway.chat("ZEBRA")).json()).error?.code;
const enforces = (name) => until(async () => (await enforcer()) === name, name);
const put = (body, query = "", headers = {}) =>
  gateway.admin(`/admin/config${query}`, { method: "PUT", body, headers });
const cli = (...args) => sluice(["config", ...args, "--admin-url", gateway.adminUrl, "--token", ADMIN_TOKEN]);

test("versions are listed, read without secrets, and rolled back", async () => {
  const { version } = await guard({ name: "good" });
  await guard({ name: "bad" });
  const { versions } = await gateway.adminJson("/admin/config/versions");
  expect(versions.map((each) => [each.version, each.source])).toEqual([
    [3, "push"],
    [2, "push"],
    [1, "start"],
  ]);
  const { stdout } = await cli("show", String(version));
  expect(stdout).toContain("name: good");
  expect(stdout).not.toContain(PROVIDER_KEY);
  expect(await cli("rollback", "2", "--if-version", "2")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("version 3"),
  });
  expect((await cli("rollback", "2", "--dry-run")).stdout).toContain("would replace version 3");
  expect((await cli("rollback", "2")).stdout).toBe("deployed version 4\n");
  expect(await enforcer()).toBe("good");
  expect(await Bun.file(gateway.file).text()).toBe(textOf("good"));
  expect((await cli("versions")).stdout).toContain("rollback");
  await refusal(gateway.admin("/admin/config/versions/99"), 404);
});

test("of two saves based on one version, the second is refused", async () => {
  const headers = { "if-match": (await gateway.admin("/admin/config")).headers.get("etag") };
  expect((await put(textOf("first"), "", headers)).status).toBe(200);
  expect((await refusal(put(textOf("second"), "", headers), 412)).code).toBe("stale_version");
  await refusal(put(textOf("second"), "", { "if-match": "latest" }), 400);
  expect(await enforcer()).toBe("first");
});

test("a dry run shows the ordered text or the problems, and changes nothing", async () => {
  const { version } = await guard({ name: "kept" });
  const body = gateway.toYaml(configFor(mock, { action: { policies: [{ type: "pii" }, { type: "rag" }] } }));
  const preview = await (await put(body, "?dry_run=true")).json();
  expect(preview).toMatchObject({ version, moved: [{ policy: "rag" }] });
  expect(preview.text).toMatch(/\[redacted\].*type: rag.*type: pii/s);
  expect((await (await put("origin: {}", "?dry_run=true")).json()).problems).not.toBeEmpty();
  await refusal(put(body, "?dryrun"), 400);
  expect(await enforcer()).toBe("kept");
});

test("a file that is written in pieces is read only once it is still", async () => {
  await guard({ name: "old" });
  const [valid, rest] = textOf("new").split(/^(?= +guardrails:)/m);
  writeFileSync(gateway.file, valid);
  for (let piece = 0; piece < 15; piece++) {
    await Bun.sleep(100);
    appendFileSync(gateway.file, "#\n");
    expect(await enforcer()).toBe("old");
  }
  appendFileSync(gateway.file, rest);
  await enforces("new");
});

test("a file whose writer stopped in the middle of a line does not switch a guardrail off", async () => {
  await guard({ name: "old" });
  writeFileSync(gateway.file, `${textOf("new").split(/^(?= +guardrails:)/m)[0]}   `);
  const status = () => gateway.adminJson("/admin/config/status");
  await until(async () => (await status()).source === "file" || (await status()).last_refusal?.source === "file");
  expect(await enforcer()).toBe("old");
  expect((await status()).last_refusal.message).toContain("half written");
  gateway.child.kill("SIGHUP");
  await enforces(undefined);
});

test("an invalid file is reported by the admin API, until a rename mends it", async () => {
  const self = async () => (await gateway.adminJson("/admin/hosts")).hosts[0];
  await guard({ name: "old" });
  writeFileSync(gateway.file, textOf("bad", { timeout_ms: 0 }));
  await until(async () => (await self()).state === "refused");
  const { last_refusal } = await gateway.adminJson("/admin/config/status");
  expect(last_refusal).toMatchObject({ source: "file", problems: [{ key: expect.stringContaining("timeout_ms") }] });
  expect((await cli("status")).stdout).toContain("timeout_ms");
  expect(await enforcer()).toBe("old");
  writeFileSync(`${gateway.file}~`, textOf("renamed"));
  renameSync(`${gateway.file}~`, gateway.file);
  await enforces("renamed");
  expect(await self()).toMatchObject({ state: "current", is_self: true });
});

test("a swapped link is followed, as Kubernetes swaps it", async () => {
  const link = (target, name) => {
    symlinkSync(target, join(gateway.dir, "link"));
    renameSync(join(gateway.dir, "link"), join(gateway.dir, name));
  };
  for (const name of ["monday", "tuesday"]) {
    mkdirSync(join(gateway.dir, name));
    writeFileSync(join(gateway.dir, name, "sluice.yaml"), textOf(name));
    link(name, "..data");
    if (name === "monday") link("..data/sluice.yaml", "sluice.yaml");
    await enforces(name);
  }
});

test("a long config, which another thread reads, is deployed, shown and refused alike", async () => {
  const padding = "# padding\n".repeat(2000);
  expect((await put(padding + textOf("long"))).status).toBe(200);
  const shown = await (await gateway.admin("/admin/config")).text();
  expect(shown).not.toContain(PROVIDER_KEY);
  expect((await put(shown.replace("name: long", "name: longer"))).status).toBe(200);
  expect((await (await put(`${padding}origins: {}\nx: 1`)).json()).problems).toMatchObject([{ line: 2002 }]);
  expect(await enforcer()).toBe("longer");
});

test("the history is bounded and private, and outlasts a restart", async () => {
  let version;
  for (let count = 0; count < VERSIONS_KEPT; count++) ({ version } = await guard({ name: "last" }));
  const directory = join(gateway.dir, ".sluice/config");
  const modes = readdirSync(directory).map((name) => statSync(join(directory, name)).mode & 0o777);
  expect(modes).toEqual(Array(VERSIONS_KEPT).fill(0o600));
  // A copy, since the other tests' gateway holds this data_dir.
  const dir = join(gateway.dir, "restarted");
  cpSync(directory, join(dir, ".sluice/config"), { recursive: true });
  const again = await startGateway(guarded("last"), { dir });
  const status = await again.adminJson("/admin/config/status").finally(again.stop);
  expect(status).toMatchObject({ version, source: "push" });
});
