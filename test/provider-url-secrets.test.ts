import { expect, test } from "bun:test";
import { refusal, useGateway } from "./support/suite.ts";

const { mock, gateway, route } = useGateway();
const TOKEN = "HUSH4f9a0c77d2e1b3a5";

test("a provider's error that quotes its URL gives the caller no token from it", async () => {
  const path = `/${TOKEN}/v1/chat/completions`;
  const provider = mock.provider();
  await route({ providers: [{ ...provider, base_url: provider.base_url.replace("/v1", `/${TOKEN}/v1`) }] });
  mock.on(path, () => Response.json({ error: { message: `Invalid URL (POST ${path})` } }, { status: 404 }));
  const { message } = await refusal(gateway.chat("hi"), 404);
  expect(message).toStartWith("Invalid URL");
  expect(message).not.toContain(TOKEN);
});
