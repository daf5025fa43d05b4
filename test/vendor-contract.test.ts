import { describe, expect, test } from "bun:test";
import { vendors } from "../src/guardrails/external/registry.ts";
import { completion } from "./support/mock.ts";
import { never, refusal, useGateway } from "./support/suite.ts";
import { FIXTURES, VENDOR_KEY } from "./support/vendor-fixtures.ts";

const { mock, gateway, guard } = useGateway();
const verdictsOf = async (response) => (await gateway.logLine(response.headers.get("x-request-id"))).guardrails;
const converse = (messages) => gateway.chat("", { messages });
const vendorCalls = () => mock.calls.filter(({ path }) => path.startsWith("/vendor"));
const EMAIL = "kim@example.org";

const FAULTS = [
  [() => Response.json({ error: EMAIL }, { status: 400 }), "http_400"],
  [() => new Response("", { status: 429, headers: { "retry-after": "60" } }), "http_429"],
  [() => new Response("", { status: 500, headers: { "retry-after": "60" } }), "http_500"],
  [() => new Response("<html>"), "malformed_json"],
  [() => ({}), "no_verdict"],
  [() => ({ error: { message: EMAIL } }), "no_verdict"],
  [() => ({ pad: "x".repeat(70_000) }), "oversize"],
];

test("every vendor has a fixture", () => expect(Object.keys(FIXTURES).sort()).toEqual(Object.keys(vendors).sort()));

describe.each(Object.entries(FIXTURES))("%s", (provider, fixture) => {
  const entry = { provider, url: `${mock.url}/vendor`, api_key: VENDOR_KEY, timeout_ms: 30_000, ...fixture.fields };
  const use = (fields = {}) => guard({ ...entry, ...fields });
  const answer = (handler) => (fixture.paths ?? [""]).forEach((path) => mock.on(`/vendor${path}`, handler));
  const blockZebras = () => answer(({ json }) => fixture.reply(fixture.screened(json).includes("ZEBRA"), json));

  test("allows and blocks, in both directions", async () => {
    await use({ mode: "during_call" });
    blockZebras();
    expect((await gateway.chat("hello")).status).toBe(200);
    expect(vendorCalls()[0].json).toEqual(fixture.hello);
    expect(vendorCalls()[0].headers).toMatchObject(fixture.auth);

    const blocked = await gateway.chat("ZEBRA");
    const categories = fixture.category ? [fixture.category] : [];
    expect(await verdictsOf(blocked)).toMatchObject([
      { provider: fixture.label ?? provider, outcome: "block", categories },
    ]);
    expect(await refusal(blocked, 400)).toMatchObject({ code: "policy", message: vendors[provider].blockMessage });
    expect(mock.modelCalls()).toHaveLength(1);

    mock.onChat(() => completion("ZEBRA"));
    expect(await verdictsOf(await gateway.chat("hello"))).toMatchObject([{ outcome: "allow" }, { outcome: "block" }]);
  });

  test("screens every turn of every role", async () => {
    await use();
    blockZebras();
    const roles = ["system", "user", "assistant", "tool", "assistant", "user"];
    const statuses = [];
    for (let bad = -1; bad < roles.length; bad++) {
      const turns = roles.map((role, index) => ({ role, content: index === bad ? "ZEBRA" : "fine" }));
      statuses.push((await converse(turns)).status);
    }
    expect(statuses).toEqual([200, ...roles.map(() => 400)]);
  });

  test("screens all of a long text, within its cap", async () => {
    await use();
    blockZebras();
    const long = "word ".repeat(24_000);
    expect((await gateway.chat(long)).status).toBe(200);
    const sizes = vendorCalls().map(({ json }) => fixture.screened(json).length);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(fixture.cap ?? long.length);
    expect((await gateway.chat(`${long}ZEBRA`)).status).toBe(400);
  });

  test.each([
    ["closed", 400, "fail_closed"],
    ["open", 200, "fail_open"],
    ["degraded", 200, "degraded"],
  ])("settles each fault as %s, and an odd block as a block", async (failure_posture, status, outcome) => {
    async function expectSettled(handler, cause) {
      answer(handler);
      const response = await gateway.chat(EMAIL);
      expect([response.status, await verdictsOf(response)]).toMatchObject([status, [{ outcome, cause }]]);
      expect(await response.text()).not.toContain(EMAIL);
    }
    await use({ failure_posture });
    for (const [handler, cause] of FAULTS) await expectSettled(handler, cause);
    for (const reply of fixture.undecided) await expectSettled(() => reply, "no_verdict");
    answer(() => fixture.oddBlock);
    expect(await verdictsOf(await gateway.chat("hello"))).toMatchObject([{ outcome: "block" }]);
    await use({ failure_posture, timeout_ms: 10 });
    await expectSettled(never, "timeout");
  });

  if (!fixture.rewrite) return;
  test("has its rewrite written back", async () => {
    await use({ mode: "during_call" });
    answer(({ json }) => fixture.rewrite(json, (text) => text.replaceAll(EMAIL, "[EMAIL]")));
    mock.onChat(() => completion(`Write to ${EMAIL}.`));
    const turns = (email) => [
      { role: "system", content: `Support is\n${email}` },
      { role: "user", content: "unchanged" },
      { role: "user", content: `I am ${email}` },
    ];
    const response = await converse(turns(EMAIL));
    expect((await response.json()).choices[0].message.content).toBe("Write to [EMAIL].");
    // Aporia revises only responses.
    if (provider !== "aporia") expect(mock.modelCalls()[0].json.messages).toEqual(turns("[EMAIL]"));
    expect((await verdictsOf(response)).at(-1)).toMatchObject({ outcome: "rewrite" });
  });
});

test("no prompt or key reached the log", () => {
  for (const secret of [EMAIL, VENDOR_KEY]) expect(gateway.output()).not.toContain(secret);
});
