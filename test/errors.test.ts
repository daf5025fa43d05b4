import { describe, expect, test } from "bun:test";
import { ADMIN_TOKEN } from "./support/gateway.ts";
import { completion, event, PROVIDER_KEY, sse } from "./support/mock.ts";
import { refusal, useGateway } from "./support/suite.ts";

const { mock, gateway, guard, route } = useGateway();
const PATH = "/v1/chat/completions";
const valid = { model: "m", messages: [{ role: "user", content: "hello" }] };
const CALLER_KEY = "caller-key-0123456789";
const keyed = { authentication: { keys: [{ name: "web", key: CALLER_KEY }] } };

describe("bad input is refused, and nothing is sent on", () => {
  test.each([
    ["an empty body", "", "invalid_json"],
    ["cut JSON", '{"model":"m', "invalid_json"],
    ["trailing text", `${JSON.stringify(valid)} x`, "invalid_json"],
    ["an array", "[]", "invalid_body"],
    ["null", "null", "invalid_body"],
    ["no model", { messages: valid.messages }, "invalid_body"],
    ["a model that is a number", { ...valid, model: 1 }, "invalid_body"],
    ["a stream flag that is a string", { ...valid, stream: "true" }, "invalid_body"],
    ["a second model in another case", { ...valid, Model: "other" }, "invalid_body"],
    ["no messages", { model: "m" }, "invalid_body"],
    ["a null message", { model: "m", messages: [null] }, "invalid_body"],
    ["content that is an object", { model: "m", messages: [{ role: "user", content: {} }] }, "invalid_body"],
    ["tools that are a string", { ...valid, tools: "x" }, "invalid_body"],
    ["deep nesting", `{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}`, "body_too_deep"],
    ["a million values", `{"a":[${"0,".repeat(1_000_001)}0]}`, "too_many_values"],
  ])("%s", async (_, body, code) => {
    await guard({});
    expect(await refusal(gateway.post(PATH, body), 400)).toMatchObject({ type: "invalid_request_error", code });
    expect(mock.calls).toHaveLength(0);
  });

  test.each([100, 4096])("a body over a limit of %d bytes, with or without a length", async (max_body_size) => {
    await route({ max_body_size });
    const text = JSON.stringify({ ...valid, pad: "x".repeat(max_body_size) });
    for (const body of [text, sse([text.slice(0, 50), text.slice(50)]).body]) {
      expect((await refusal(gateway.post(PATH, "", {}, { body }), 413)).code).toBe("body_too_large");
    }
    expect(mock.calls).toHaveLength(0);
  });

  test("a compressed body, with the cause", async () => {
    await route();
    const body = Bun.gzipSync(JSON.stringify(valid));
    const error = await refusal(gateway.post(PATH, "", { "content-encoding": "gzip" }, { body }), 415);
    expect(error.code).toBe("unsupported_content_encoding");
  });

  test.each([
    ["POST", "/v1/files"],
    ["GET", PATH],
    ["DELETE", "/v1/models/m"],
    ["GET", "/v1/models/%E0%A4%A"],
    ["GET", "/admin/decisions"],
    ["GET", "/"],
  ])("%s %s is 404", async (method, path) => {
    await refusal(fetch(gateway.url + path, { method }), 404);
    expect(mock.calls).toHaveLength(0);
  });

  test("an unknown host is 404", async () => {
    expect((await refusal(gateway.chat("hello", {}, { host: "other.local" }), 404)).code).toBe("unknown_host");
  });

  test.each([{}, { authorization: "Bearer wrong" }, { authorization: "Bearer" }])("%j is 401", async (headers) => {
    await route({}, keyed);
    await refusal(gateway.chat("hello", {}, headers), 401);
    await refusal(fetch(`${gateway.url}/v1/models`, { headers }), 401);
    expect(mock.calls).toHaveLength(0);
  });
});

test.each([10, 300_000])("a body of %d letters is read despite a byte-order mark and curl's type", async (length) => {
  await route();
  const body = { model: "m", messages: [{ role: "user", content: "ğ".repeat(length) }] };
  await gateway.post(PATH, `\uFEFF${JSON.stringify(body)}`, { "content-type": "application/x-www-form-urlencoded" });
  expect(mock.modelCalls()[0].json).toEqual(body);
});

test("the caller's credentials never go upstream, even to a provider with no key", async () => {
  await route({ providers: [mock.provider({ api_key: undefined })] }, keyed);
  const headers = { authorization: `Bearer ${CALLER_KEY}`, "x-api-key": CALLER_KEY, cookie: CALLER_KEY };
  expect((await gateway.post(`${PATH}?key=${CALLER_KEY}`, valid, headers)).status).toBe(200);
  expect(JSON.stringify(mock.calls)).not.toContain(CALLER_KEY);
});

describe("a provider's error", () => {
  const failWith = (status, error, headers = {}) => mock.onChat(() => Response.json({ error }, { status, headers }));

  test("keeps its status, labels, message and Retry-After", async () => {
    await route();
    const error = { type: "rate_limit_error", code: "rate_limit_exceeded", message: "Slow down." };
    failWith(429, error, { "retry-after": "7" });
    const response = await gateway.chat("hello");
    expect(await refusal(response, 429)).toMatchObject(error);
    expect(response.headers.get("retry-after")).toBe("7");
  });

  test.each([PROVIDER_KEY, "sk-prov***6789", `${PROVIDER_KEY.slice(0, 12)}...`])("loses the key %s", async (key) => {
    failWith(401, { message: `Incorrect key ${key} given` });
    expect((await refusal(gateway.chat("hello"), 401)).message).toBe("Incorrect key [redacted] given");
  });

  test.each(["my number is 078-05-1120, thanks", "kim@example.org", "078-05-1120", "'Bergen'", "a@b.no"])(
    "loses the quotation %s",
    async (quoted) => {
      failWith(400, { message: `Refused:${quoted}.` });
      const prompt = "I am kim@example.org or a@b.no of Bergen and my number is 078-05-1120, thanks a lot";
      expect((await refusal(gateway.chat(prompt), 400)).message).toBe(
        "the provider answered with an error (status 400)",
      );
    },
  );

  test.each([
    ["a page of HTML", () => new Response("<html>", { status: 503 }), 503],
    ["an error under a 200", () => ({ error: { message: "busy" } }), 502],
    ["a redirect", () => Response.redirect(`${mock.url}/elsewhere`, 307), 502],
  ])("that is %s comes in the envelope", async (_, handler, status) => {
    mock.onChat(handler);
    await refusal(gateway.chat("hello"), status);
    expect(mock.callsTo("/elsewhere")).toHaveLength(0);
  });
});

test("the admin API needs its token, and health and metrics do not", async () => {
  for (const headers of [{}, { authorization: "Bearer wrong" }, { authorization: ADMIN_TOKEN }]) {
    for (const path of ["/admin/decisions", "/admin/traces/x", "/admin/config", "/health/../admin/decisions"]) {
      await refusal(fetch(gateway.adminUrl + path, { headers }), 401);
    }
    await refusal(fetch(`${gateway.adminUrl}/admin/config`, { method: "PUT", headers, body: "origins: {}" }), 401);
  }
  for (const path of ["/health", "/ready", "/metrics"]) expect((await fetch(gateway.adminUrl + path)).status).toBe(200);
  await refusal(gateway.admin("/admin/traces/unknown"), 404);
});

test("no prompt, answer, header or credential reaches logs, metrics, traces, decisions or errors", async () => {
  const MARKER = "quokkamarker";
  const hookKey = "hook-key-0123456789";
  await route({ guardrails: { external: [mock.webhook({ mode: "pre_call", api_key: hookKey })] } }, keyed);
  const headers = { authorization: `Bearer ${CALLER_KEY}`, "user-agent": MARKER, "x-request-id": MARKER };
  const ask = (fields = {}, more = {}) => gateway.chat(`about ${MARKER}`, fields, { ...headers, ...more });
  const echo = { error: { message: `${MARKER} ${PROVIDER_KEY}`, type: MARKER, code: MARKER } };
  const responses = [
    await gateway.post(PATH, `{"${MARKER}`, headers),
    await gateway.post(`/${MARKER}?${MARKER}`, MARKER, headers),
    await ask({}, { authorization: `Bearer ${MARKER}` }),
    await ask({}, { host: MARKER }),
    await ask({}, { "x-sluice-guardrails": MARKER }),
  ];
  for (const verdict of [{ allowed: false, reason: MARKER, categories: [MARKER] }, new Response(MARKER)]) {
    mock.on("/check", () => verdict);
    responses.push(await ask());
  }
  mock.on("/check", () => ({ allowed: true, categories: [MARKER], scores: { [MARKER]: 1 } }));
  mock.onChat(({ json }) => (json.stream ? sse([event(echo)]) : Response.json(echo, { status: 400 })));
  responses.push(await ask({ model: MARKER }), await ask({ stream: true }));
  const seen = await Promise.all(responses.map((response) => response.text()));
  mock.onChat(() => completion(MARKER));
  responses.push(await ask());
  for (const response of responses) {
    const id = response.headers.get("x-request-id");
    await gateway.logLine(id);
    seen.push(JSON.stringify(response.headers), await (await gateway.admin(`/admin/traces/${id}`)).text());
  }
  for (const path of ["/metrics", "/admin/decisions"]) seen.push(await (await gateway.admin(path)).text());
  const everything = seen.join("\n") + gateway.output();
  for (const secret of [MARKER, CALLER_KEY, PROVIDER_KEY, hookKey, ADMIN_TOKEN])
    expect(everything).not.toContain(secret);
});

test("a large body is sent on byte for byte, unless decoding changed it", async () => {
  await route();
  const text = JSON.stringify({ model: "m", messages: [{ role: "user", content: "é ".repeat(100_000) }] }, null, 1);
  const send = async (...parts) => {
    const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
    expect((await gateway.post("/v1/chat/completions", "", {}, { body })).status).toBe(200);
    return Buffer.from(mock.modelCalls().at(-1).bytes);
  };
  expect((await send(text)).equals(Buffer.from(text))).toBe(true);
  expect((await send("\ufeff", text)).equals(Buffer.from(text))).toBe(true);
  const mended = await send(text.slice(0, 200), [0xff], text.slice(200));
  expect(mended.equals(Buffer.from(`${text.slice(0, 200)}\ufffd${text.slice(200)}`))).toBe(true);
});

test("a large answer arrives whole", async () => {
  await route();
  const answer = { choices: [{ message: { content: "é ".repeat(2_000_000) } }] };
  mock.onChat(() => answer);
  expect(await (await gateway.chat("hello")).json()).toEqual(answer);
});
