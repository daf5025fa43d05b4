import { expect, test } from "bun:test";
import { describeInBrowser, useBrowser } from "./support/browser.ts";
import { useGrounding } from "./support/grounding.ts";
import { completion } from "./support/mock.ts";

describeInBrowser("the playground page", () => {
  const { mock, gateway, deploy, fill } = useGrounding();
  const open = useBrowser();

  test("sends by keyboard, and shows each part of the report as text", async () => {
    const markup = "<img src=x onerror=alert(1)>";
    await fill("handbook", { "laptops.md": `Report a stolen laptop. ${markup}` });
    const policies = [
      { type: "rag", knowledge_base: "handbook", similarity_threshold: 0.1 },
      { type: "data_loss_protection", action: "mask" },
      { type: "semantic_cache" },
    ];
    await deploy(policies, {
      guardrails: { external: [mock.webhook({ name: "one" }), mock.webhook({ name: "two" })] },
    });
    mock.onChat(() => completion(markup));
    const page = await open(gateway, "playground");
    const shows = (card, text) =>
      page.getByRole("region", { name: card, exact: true }).getByText(text).first().waitFor();
    const send = async (prompt) => {
      await page.getByLabel("Prompt").fill(prompt);
      await page.keyboard.press("Control+Enter");
    };

    await page.getByRole("combobox", { name: "Model" }).fill("m");
    await send("Stolen laptop: ada@example.org");
    await shows("Answer", markup);
    await shows("Passages", markup);
    await shows("Masked", "<EMAIL_1>");
    await shows("Request to the model", "Stolen laptop: <EMAIL_1>");
    expect(await page.locator(".waterfall-together").getByRole("rowheader").allInnerTexts()).toEqual([
      "one external",
      "two external",
    ]);
    expect(await page.locator("main img").count()).toBe(0);

    await send("Stolen laptop: ada@example.org");
    await shows("Request to the model", "The cache answered");
    await send("ZEBRA");
    await shows("Refusal", "external guardrail blocked content");
  });
});
