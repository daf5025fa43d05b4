import { expect, test } from "bun:test";
import { chatEvents, completion, sse } from "./support/mock.ts";
import { askStream, streamedText, useGateway } from "./support/suite.ts";

const { mock, gateway } = useGateway({
  action: { policies: [{ type: "data_loss_protection", action: "mask", restore: true }] },
});
const PASSWORD = 'a"b\\c 1';
const KEY = `-----BEGIN PRIVATE KEY-----\n${"MIIEvQIBADANBgkq".repeat(4)}\n-----END PRIVATE KEY-----`;

test.each([
  ['{"a":"\\" <PASSWORD_1>","b":["<PRIVATE_KEY_1>"]}', JSON.stringify({ a: `" ${PASSWORD}`, b: [KEY] })],
  ['[Note] "<PASSWORD_1>"', `[Note] "${PASSWORD}"`],
])("values restored into %s are escaped only if it is JSON", async (answer, expected) => {
  mock.onChat(({ json }) => (json.stream ? sse(chatEvents([...answer])) : completion(answer)));
  const messages = [{ role: "user", content: `password = '${PASSWORD}'\n${KEY}` }];
  const { choices } = await gateway.client().chat.completions.create({ model: "m", messages });
  expect([choices[0].message.content, await streamedText(askStream(gateway, { messages }))]).toEqual([
    expected,
    expected,
  ]);
});
