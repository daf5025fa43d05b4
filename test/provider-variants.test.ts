/** Fields that other makers add to the OpenAI format, under guardrails. */
import { expect, test } from "bun:test";
import { chunk, completion, event, sse } from "./support/mock.ts";
import { AWS_KEY } from "./support/sensitive.ts";
import { askStream, useGateway } from "./support/suite.ts";

const { mock, gateway, route } = useGateway();
const MASK = { type: "data_loss_protection", action: "mask" };
const checked = () => mock.callsTo("/check").map(({ json }) => json.input);
const streaming = (deltas) =>
  mock.onChat(() => sse([...deltas.map((delta) => chunk(delta)), chunk({}, "stop"), "[DONE]"].map(event)));
const received = async (fields) =>
  (await Array.fromAsync(await askStream(gateway, fields))).map(({ choices }) => choices[0].delta);

test("inline pictures and encrypted reasoning are not text, unless they hold words", async () => {
  await route({ guardrails: { external: [mock.webhook({ mode: "post_call" })] } });
  const ask = (url, data) => {
    const images = [{ type: "image_url", image_url: { url } }];
    mock.onChat(() =>
      completion({ content: "Here", images, reasoning_details: [{ type: "reasoning.encrypted", data }] }),
    );
    return gateway.chat("draw");
  };
  const picture = `data:image/png;base64,${"QUJD".repeat(500_000)}`;
  expect((await (await ask(picture, "gAAAAB-x")).json()).choices[0].message.images[0].image_url.url).toBe(picture);
  expect(checked()).toEqual(["Here"]);
  expect((await ask("data:image/png;base64, a ZEBRA", "gAAAAB-x")).status).toBe(400);
  expect((await ask(picture, "a ZEBRA")).status).toBe(400);
});

test("the credentials of an Azure data source go to the provider and to no vendor", async () => {
  await route({ policies: [MASK], guardrails: { external: [mock.webhook()] } });
  const parameters = { authentication: { type: "api_key", key: AWS_KEY }, role_information: "Be brief." };
  const data_sources = [{ type: "azure_search", parameters }];
  await gateway.chat("hello", { data_sources });
  expect(checked()).toEqual(["hello\nBe brief."]);
  expect(mock.modelCalls()[0].json.data_sources).toEqual(data_sources);
});

test("a label repeated in every delta is not text, and does not end the reasoning", async () => {
  await route({ policies: [MASK] });
  const body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj";
  const lines = ["-----BEGIN PRIVATE KEY-----\n", `${body}\n`, "-----END PRIVATE KEY-----\n"];
  streaming(lines.map((reasoning) => ({ role: "assistant", reasoning, channel: "analysis" })));
  const deltas = await received({});
  const joined = (field) => deltas.map((delta) => delta[field] ?? "").join("");
  expect(["reasoning", "channel", "role"].map(joined)).toEqual(["<PRIVATE_KEY>\n", "analysis", "assistant"]);
});

test("held speech decodes to all of its pieces", async () => {
  await route({ policies: [MASK] });
  streaming(["a", "bc", "def", "g"].map((sound) => ({ audio: { id: "audio_1", data: btoa(sound) } })));
  const [{ audio }] = await received({ audio: { voice: "alloy", format: "pcm16" } });
  expect(audio).toEqual({ id: "audio_1", data: btoa("abcdefg") });
});

test("reasoning and content that take turns thousands of times both arrive whole", async () => {
  await route({ policies: [MASK] });
  const turn = [{ reasoning: "one more thought\n" }, { content: "word " }];
  streaming(Array.from({ length: 10_000 }, () => turn).flat());
  const deltas = await received({});
  expect(deltas.map(({ reasoning }) => reasoning ?? "").join("")).toBe("one more thought\n".repeat(10_000));
  expect(deltas.map(({ content }) => content ?? "").join("")).toBe("word ".repeat(10_000));
});
