import { afterAll, beforeAll, expect, test } from "bun:test";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { loadConfig } from "../src/config/load.ts";
import { sluice } from "./support/cli.ts";
import { ADMIN_TOKEN, configFor, startGateway } from "./support/gateway.ts";
import { startMock } from "./support/mock.ts";
import { allowSlowTests, streamedText } from "./support/suite.ts";

allowSlowTests();
const dir = mkdtempSync(join(tmpdir(), "sluice-tls-"));
const mock = startMock();
const files = (name) => ({ cert_file: `${name}.crt`, key_file: `${name}.key` });
let gateway;

async function issue(name, names, ...flags) {
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
  await Bun.$`openssl req -x509 ${key} -out ${name}.crt -subj /CN=${name} -addext subjectAltName=${names} ${flags}`
    .cwd(dir)
    .quiet();
}

beforeAll(async () => {
  await issue("authority", "DNS:authority.example.com");
  await issue("front", "IP:127.0.0.1", "-CA", "authority.crt", "-CAkey", "authority.key");
  await issue("admin", "DNS:*.example.com");
  const admin = { port: 0, token: ADMIN_TOKEN, tls: files("admin") };
  gateway = await startGateway(configFor(mock, { proxy: { tls: files("front"), admin } }), { dir });
});
afterAll(async () => {
  await gateway.stop();
  mock.stop();
  rmSync(dir, { recursive: true });
});

const request = { model: "m", messages: [{ role: "user", content: "hello" }] };

test("the openai client gets answers and streams over HTTPS", async () => {
  expect(gateway.url).toStartWith("https://");
  const { completions } = gateway.client({
    fetchOptions: { tls: { ca: readFileSync(join(dir, "authority.crt")) } },
  }).chat;
  expect((await completions.create(request)).choices[0].message.content).toBe("fixture response");
  expect(await streamedText(completions.create({ ...request, stream: true }))).toBe("fixture response");
});

test("neither port answers plain HTTP", async () => {
  for (const url of [gateway.url, gateway.adminUrl])
    await expect(fetch(`${url.replace("https", "http")}/health`)).rejects.toThrow();
});

/** The running config asks for any free port, so the command gets a file that names the one it took. */
function command(args, url, tls, env = {}) {
  const admin = { port: Number(new URL(url).port), token: ADMIN_TOKEN, tls };
  writeFileSync(join(dir, "cli.yaml"), stringify({ proxy: { admin } }));
  return sluice([...args, "--config", join(dir, "cli.yaml")], { env });
}

test("commands trust the admin certificate that the config names, and no other", async () => {
  expect(await command(["config", "versions"], gateway.adminUrl, files("admin"))).toMatchObject({ code: 0 });
  const { stderr, code } = await command(["config", "versions"], gateway.adminUrl, files("authority"));
  expect([code, stderr]).toEqual([1, expect.stringContaining("is not trusted")]);
});

test("commands trust a private authority through NODE_EXTRA_CA_CERTS", async () => {
  const admin = { port: 0, token: ADMIN_TOKEN, tls: files("front") };
  const other = await startGateway(configFor(mock, { proxy: { admin, data_dir: "other" } }), { dir });
  try {
    const env = { NODE_EXTRA_CA_CERTS: join(dir, "authority.crt") };
    const byUrl = ["config", "versions", "--admin-url", other.adminUrl, "--token", ADMIN_TOKEN];
    expect((await sluice(byUrl)).stderr).toContain("NODE_EXTRA_CA_CERTS");
    expect(await sluice(byUrl, { env })).toMatchObject({ code: 0 });
    expect(await command(["config", "versions"], other.adminUrl, files("front"), env)).toMatchObject({ code: 0 });
  } finally {
    await other.stop();
  }
});

const load = (proxy, options = {}) => loadConfig(stringify(configFor(mock, { proxy })), join(dir, "x.yaml"), options);

test.each([
  [{ cert_file: "absent.crt" }, "tls.cert_file cannot be read (ENOENT)"],
  [{ key_file: "." }, "tls.key_file cannot be read (EISDIR)"],
  [{ cert_file: "front.key" }, "tls.cert_file does not hold a PEM certificate"],
  [{ key_file: "front.crt" }, "tls.key_file does not hold a PEM private key"],
  [{ key_file: "admin.key" }, "tls.key_file is not the key of the first certificate"],
])("%j is a load error on either port", (change, message) => {
  const tls = { ...files("front"), ...change };
  expect(() => load({ tls })).toThrow(`proxy.${message}`);
  expect(() => load({ admin: { tls } })).toThrow(`proxy.admin.${message}`);
});

test("a reload does not depend on files that were read at start", async () => {
  await issue("renewed", "DNS:ai.example.com");
  const proxy = { tls: files("renewed") };
  const running = load(proxy).config.proxy;
  rmSync(join(dir, "renewed.key"));
  expect(load(proxy, { running }).warnings).toEqual([]);
});

test("an admin port beyond loopback is warned of, unless it has TLS", () => {
  const admin = { bind_address: "0.0.0.0" };
  expect(load({ admin }).warnings).toMatchObject([{ message: expect.stringContaining("without TLS") }]);
  expect(load({ admin: { ...admin, tls: files("admin") } }).warnings).toEqual([]);
  expect(load({}).warnings).toEqual([]);
});
