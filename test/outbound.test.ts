import { afterAll, beforeEach, expect, test } from "bun:test";
import { Cancellation } from "../src/core/cancellation.ts";
import { hostOf, isPrivateHost } from "../src/outbound/addresses.ts";
import { OutboundClient } from "../src/outbound/client.ts";
import { until } from "./support/gateway.ts";
import { allowSlowTests, never } from "./support/suite.ts";

allowSlowTests();

const seen = [];
const serve = (hostname, options = {}) =>
  Bun.serve({
    hostname,
    port: 0,
    fetch(request) {
      seen.push(request.url);
      return request.url.endsWith("/moved") ? Response.redirect("/", 307) : new Response(hostname);
    },
    ...options,
  });
const server = serve("127.0.0.1");
const named = `http://vendor.test:${server.port}`;
const toLoopback = async () => ["127.0.0.1"];
const send = (client, url, fields = {}) =>
  client.send({ url, headers: {}, allowPrivate: true, cancellation: new Cancellation(), ...fields });
beforeEach(() => void (seen.length = 0));
afterAll(() => server.stop(true));

// Classified only: nothing connects to these.
const isPrivate = (host) => isPrivateHost(hostOf(new URL(`http://${host}/`)));

test.each(
  `0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.1 169.254.0.1 172.16.0.1 172.31.255.255 192.0.0.1 192.0.2.1 192.168.0.1
  198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 2130706433 0x7f.1 0177.0.0.1 localhost
  a.LOCALHOST. [::] [::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] [2001::1] [2001:db8::1]
  [fc00::1] [fe80::1] [fec0::1] [ff02::1]`.split(/\s+/),
)("%s is private or special", (host) => expect(isPrivate(host)).toBe(true));

test.each(["11.0.0.1", "172.32.0.1", "100.128.0.1", "[2600::1]", "[::ffff:11.0.0.1]", "notlocalhost"])(
  "%s is not",
  (host) => expect(isPrivate(host)).toBe(false),
);

test("a private address is refused, literal or resolved, even after another caller was allowed it", async () => {
  const client = new OutboundClient({ resolve: toLoopback });
  for (const url of [server.url.href, named]) {
    const refused = () =>
      expect(send(client, url, { allowPrivate: false })).rejects.toMatchObject({ reason: "private_address" });
    await refused();
    await (await send(client, url)).text();
    await refused();
  }
  expect(seen).toHaveLength(2);
});

test("only http and https are spoken", async () => {
  await expect(send(new OutboundClient(), import.meta.url)).rejects.toMatchObject({ reason: "transport" });
});

test("a name is resolved once, pinned, and kept as the Host", async () => {
  let lookups = 0;
  const client = new OutboundClient({ resolve: () => (lookups++, toLoopback()) });
  await Promise.all([1, 2].map(() => send(client, `${named}/a?b=c`)));
  await send(client, `${named}/a?b=c`);
  expect(seen).toEqual(Array(3).fill(`${named}/a?b=c`));
  expect(lookups).toBe(1);
});

test("a redirect is not followed", async () => {
  expect((await send(new OutboundClient(), `${server.url}moved`)).status).toBe(307);
  expect(seen).toHaveLength(1);
});

test("a lookup that fails or hangs is a named failure", async () => {
  const failing = new OutboundClient({ resolve: () => Promise.reject(new Error("no such name")) });
  await expect(send(failing, named)).rejects.toMatchObject({ reason: "dns" });
  const cancellation = new Cancellation().child(10);
  const hanging = new OutboundClient({ resolve: never });
  await expect(send(hanging, named, { cancellation })).rejects.toMatchObject({ reason: "timeout" });
});

// Only Linux answers on all of 127/8.
test.skipIf(process.platform !== "linux")(
  "a refresh follows a new address, checked, and survives a failure",
  async () => {
    using moved = serve("127.0.0.2", { port: server.port });
    let addresses = ["127.0.0.1"];
    const client = new OutboundClient({ resolve: async () => addresses, refreshMs: 0 });
    const reached = async () => (await send(client, named)).text();
    expect(await reached()).toBe("127.0.0.1");
    addresses = [moved.hostname];
    await until(async () => (await reached()) === "127.0.0.2");
    await expect(send(client, named, { allowPrivate: false })).rejects.toMatchObject({ reason: "private_address" });
    addresses = [];
    expect([await reached(), await reached()]).toEqual(["127.0.0.2", "127.0.0.2"]);
  },
);

test.skipIf(!Bun.which("openssl"))("the certificate is checked against the name, not the pinned address", async () => {
  const pem = await Bun.$`openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout - -subj /CN=vendor.test \
    -addext subjectAltName=DNS:vendor.test`.text();
  const [key, cert] = pem.split(/(?=-----BEGIN CERTIFICATE)/);
  using secure = serve("127.0.0.1", { tls: { key, cert } });
  const trusting = new OutboundClient({ resolve: toLoopback, tls: { ca: cert } });
  expect((await send(trusting, `https://vendor.test:${secure.port}/`)).status).toBe(200);
  await expect(send(trusting, `https://other.test:${secure.port}/`)).rejects.toMatchObject({ reason: "transport" });
  const wary = new OutboundClient({ resolve: toLoopback });
  await expect(send(wary, `https://vendor.test:${secure.port}/`)).rejects.toMatchObject({ reason: "transport" });
  expect(seen).toHaveLength(1);
});
