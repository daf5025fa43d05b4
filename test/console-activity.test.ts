import { expect, test } from "bun:test";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXTENSIONS } from "../src/console/pages/knowledge/file-types.ts";
import { fileTypeOf } from "../src/knowledge/extract/registry.ts";
import { describeInBrowser, useBrowser } from "./support/browser.ts";
import { useGrounding } from "./support/grounding.ts";

const { mock, gateway, deploy } = useGrounding();
const MARKUP = "<img src=x onerror=alert(1)>";

test("the console knows the file types that the gateway reads", () => {
  expect(() => fileTypeOf("logo.svg")).toThrow(new RegExp(`the types are ${EXTENSIONS.join(", ")}$`));
});

describeInBrowser("the console", () => {
  const open = useBrowser();

  test("creates, fills, searches and deletes a knowledge base", async () => {
    await deploy([{ type: "rag", name: "ground", knowledge_base: "handbook" }]);
    const page = await open(gateway, "knowledge");
    const press = (name) => page.getByRole("button", { name, exact: true }).click();
    await press("New knowledge base");
    await page.getByLabel("Name").fill("handbook");
    await page.keyboard.press("Enter");
    await page.getByLabel("Choose files").setInputFiles([
      { name: `${MARKUP}.txt`, mimeType: "text/plain", buffer: Buffer.from(`Vacation is 25 days. ${MARKUP}`) },
      { name: "broken.pdf", mimeType: "application/pdf", buffer: Buffer.from("not a PDF") },
      { name: "photo.png", mimeType: "image/png", buffer: Buffer.from("pixels") },
    ]);
    const dataTransfer = await page.evaluateHandle(
      `(() => { const held = new DataTransfer(); held.items.add(new File(["Payroll"], "50% #1?.md")); return held })()`,
    );
    await page.getByText("Drop files").dispatchEvent("drop", { dataTransfer });
    const row = (name) => page.getByRole("row").filter({ hasText: name });
    for (const name of [MARKUP, "50% #1?.md"]) await row(name).getByText("Ready").waitFor();
    await row("broken.pdf").getByText("the file is corrupt").waitFor();
    await row("photo.png").getByText("Failed").waitFor();

    await page.getByLabel("Question").fill("vacation");
    await press("Search");
    expect(await page.getByRole("list", { name: "Passages" }).innerText()).toContain(`25 days. ${MARKUP}`);

    const folder = mkdtempSync(join(gateway.dir, "folder-"));
    for (const name of ["Rota.MD", "logo.svg", "~$lock.docx"]) writeFileSync(join(folder, name), "Shifts");
    const browser = await page.context().newCDPSession(page);
    const { x, y } = await page.getByText("Drop files").boundingBox();
    const data = { items: [], files: [folder], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"])
      await browser.send("Input.dispatchDragEvent", { type, x, y, data });
    await row("Rota.MD").getByText("Ready").waitFor();
    expect(await row(/logo|lock/).count()).toBe(0);
    await page.getByText("Skipped 1 file").waitFor();

    await press("Remove broken.pdf");
    await press("Remove document");
    await row("broken.pdf").waitFor({ state: "detached" });
    await press("Reindex");
    await page.getByText("The index was built again.").waitFor();

    await press("Delete");
    expect(await page.getByRole("dialog").getByRole("listitem").innerText()).toBe("ground on ai.local");
    await press("Delete knowledge base");
    await page.getByText("This project has no knowledge bases").waitFor();
  });

  test("charts a block, and finds its trace by request id", async () => {
    await deploy([], { guardrails: { external: [mock.webhook({ name: "zebras" })] } });
    const id = (await gateway.chat("ZEBRA")).headers.get("x-request-id");
    const page = await open(gateway, "activity");
    const blocks = page.getByRole("region", { name: "Blocks by guardrail" });
    expect(await blocks.locator("dl").innerText()).toMatch(/zebras\s+1/);
    await page.getByRole("table", { name: "Decisions" }).getByText("Blocked", { exact: true }).waitFor();
    await page.getByRole("table", { name: "Health" }).getByText("1 call, no failures").waitFor();
    await page.getByLabel("Request ID").fill(` ${id} `);
    await page.keyboard.press("Enter");
    expect(await page.getByRole("table", { name: "Steps" }).innerText()).toContain("zebras");
  });
});
