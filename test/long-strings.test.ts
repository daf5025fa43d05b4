import { describe, expect, test } from "bun:test";
import { LONG_LITERAL_CHARS, serialiseJson } from "../src/core/literals.ts";
import { readJsonRequest } from "../src/dialects/read-request.ts";
import { property, withEscapes } from "./support/generate.ts";
import { refusal, useGateway } from "./support/suite.ts";

const WORDS = ["ferry ", "é", "東京", "🙂", '"', "\\", "\n", "/", ":"];
const longText = (random) => random.text(8, WORDS).padEnd(LONG_LITERAL_CHARS + random.below(3), "gate é\t");
const textOf = (json) => new Response(json).text();

describe("reusing a request's bytes", () => {
  const bodyOf = (random, keys) => {
    const value = () => random.pick([longText, longText, () => random.object(1), () => [longText(random), 7]])(random);
    return Object.fromEntries(random.list(6, () => [random.pick(keys), value()]));
  };

  property("gives what JSON.stringify gives, however the request was spelt", async (random) => {
    const members = random.list(3, () => Object.entries(bodyOf(random, ["a", "b", "2", "1", "__proto__", "é"]))).flat();
    const spell = (value) => (random.below(8) ? JSON.stringify(value) : withEscapes(JSON.stringify(value), random));
    const source = `{ ${members.map(([key, value]) => `${spell(key)} : ${spell(value)}`).join(",\n")} }`;
    const { body, literals } = readJsonRequest(Buffer.from(`padding${source}`).subarray(7));
    const turns = Object.values(body).flatMap((text) => (typeof text === "string" ? [{ text }, { text: '"' }] : []));
    const joined = { text: turns.map(({ text }) => text).join("\n"), turns };
    const sent = { body, changed: longText(random), input: joined.text };
    expect(await textOf(serialiseJson(sent, literals, joined))).toBe(JSON.stringify(sent));
  });

  test("happens for an ordinary body", () => {
    const { body, literals } = readJsonRequest(Buffer.from(JSON.stringify({ seed: 1, text: 'é "a"\n'.repeat(999) })));
    expect(serialiseJson(body, literals)).toBeInstanceOf(Blob);
  });
});

describe("a large request", () => {
  const { mock, gateway, guard, route } = useGateway();
  const [system, user] = ['Größe "gate"\n'.repeat(2000), "東京 🙂 C:\\ferry ".repeat(2000)];
  const messages = (last) => [
    { role: "system", content: system },
    { role: "assistant", content: "Hello." },
    { role: "user", content: last },
  ];
  const ask = (last) => gateway.client().chat.completions.create({ model: "m", messages: messages(last) });

  test("reaches a webhook whole", async () => {
    await guard({});
    await ask(user);
    const [call] = mock.callsTo("/check");
    expect(call.text).toBe(JSON.stringify({ input: `${system}\nHello.\n${user}`, model: "m", phase: "input" }));
    expect(call.headers["content-type"]).toBe("application/json");
  });

  test("hides no word from it behind an escape", async () => {
    await guard({});
    const body = JSON.stringify({ model: "m", messages: messages(`${user}ZEBRA`) }).replace("ZEBRA", "Z\\u0045BRA");
    await refusal(gateway.post("/v1/chat/completions", "", {}, { body }), 400);
    expect(mock.callsTo("/check")[0].text).toContain("ZEBRA");
  });

  test("is sent on as its masks left it", async () => {
    await route({
      policies: [{ type: "data_loss_protection", action: "mask" }],
      guardrails: { external: [mock.webhook()] },
    });
    await ask(`${user} ann@corp.io`);
    expect(mock.callsTo("/check")[0].json.input).toBe(`${system}\nHello.\n${user} <EMAIL_1>`);
    expect(mock.modelCalls()[0].json.messages).toEqual(messages(`${user} <EMAIL_1>`));
  });
});
