import { readFileSync } from "node:fs";
import { beforeEach, expect, test } from "bun:test";
import { parse } from "yaml";
import { describeInBrowser, useBrowser } from "./support/browser.ts";
import { configFor } from "./support/gateway.ts";
import { useGateway } from "./support/suite.ts";

const { gateway, mock } = useGateway({}, { env: { HOOK_KEY: "from-the-environment" } });

const savedText = () => readFileSync(gateway.file, "utf8");
const savedAction = () => parse(savedText()).origins["ai.local"].action;
const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

async function deploy(page) {
  await press(page, "Save and deploy");
  await press(page, "Deploy");
  await page.getByText(/Version \d+ deployed/).waitFor();
}

describeInBrowser("the Develop page", () => {
  const open = useBrowser();

  beforeEach(async () => {
    const external = [mock.webhook({ api_key: "${HOOK_KEY}" }), mock.webhook({ name: "b", api_key: "literal-secret" })];
    const policies = [{ type: "prompt_protection" }, { type: "context_integrity" }];
    const text = gateway.toYaml(
      configFor(mock, { origin: { project: "acme" }, action: { policies, guardrails: { external } } }),
    );
    expect((await gateway.admin("/admin/config", { method: "PUT", body: `# Keep me\n${text}` })).status).toBe(200);
  });

  test("reorders by keyboard, keeps comments, references and secrets, and rolls back", async () => {
    const before = savedText();
    const { version } = await gateway.adminJson("/admin/config/status");
    const page = await open(gateway);
    await page.getByRole("button", { name: "Move Prompt protection down" }).focus();
    await page.keyboard.press("Enter");
    await page.locator('li:nth-child(2) [aria-label="Move Prompt protection down"]:focus').waitFor();
    await page.getByRole("button", { name: "Move b up" }).press("Enter");
    await press(page, "YAML");
    expect(await page.getByLabel("Configuration as YAML").inputValue()).not.toMatch(/literal-secret|from-the-env/);
    await deploy(page);
    expect(savedText()).toStartWith("# Keep me");
    expect(savedAction().policies).toEqual([{ type: "context_integrity" }, { type: "prompt_protection" }]);
    expect(savedAction().guardrails.external.map(({ api_key }) => api_key)).toEqual(["literal-secret", "${HOOK_KEY}"]);

    await press(page, `Roll back to version ${version}`);
    await press(page, "Deploy");
    await page.getByText(`Version ${version + 2} deployed`).waitFor();
    expect(savedText()).toBe(before);
  });

  test("draws a vendor's form from the schema, and shows errors at their fields", async () => {
    const page = await open(gateway);
    await page.getByLabel("Kind of guardrail").selectOption("lakera");
    await press(page, "Add guardrail");
    await page.getByLabel("Name (required)").fill("lakera");
    await page.getByLabel("Mode (required)").selectOption("pre_call");
    await page.getByLabel("Timeout (ms)").pressSequentially("0.5");
    await press(page, "Save and deploy");
    await page.locator(".field.invalid", { hasText: "Timeout (ms)" }).getByText("is not valid").waitFor();
    await page.locator(".field.invalid", { hasText: "API key" }).getByText("is required").waitFor();
    await page.getByLabel("Timeout (ms)").fill("900");
    await page.getByLabel("API key").fill("${HOOK_KEY}");
    await deploy(page);
    expect(savedAction().guardrails.external[2]).toEqual({
      provider: "lakera",
      name: "lakera",
      mode: "pre_call",
      timeout_ms: 900,
      api_key: "${HOOK_KEY}",
    });
  });

  test("edits nested maps and lists", async () => {
    const page = await open(gateway);
    await page.getByLabel("Kind of policy").selectOption("prompt_template");
    await press(page, "Add policy");
    await page.getByLabel("New name in templates").fill("summary");
    await page.getByLabel("New name in templates").locator("+ button").click();
    await press(page, "Add entry");
    await page.getByLabel("Role (required)").selectOption("user");
    await page.getByLabel("Content (required)").fill("Summarise: {{text}}\nBe brief.");
    await deploy(page);
    expect(savedAction().policies[0].templates).toEqual({
      summary: { messages: [{ role: "user", content: "Summarise: {{text}}\nBe brief." }] },
    });
  });

  test("a knowledge base fills its settings, which stay editable, and prepend_system warns", async () => {
    const body = JSON.stringify({ collection: "people" });
    await gateway.admin("/admin/projects/acme/knowledge-bases/handbook", { method: "PUT", body });
    const page = await open(gateway);
    await page.getByLabel("Kind of policy").selectOption("rag");
    await press(page, "Add policy");
    await page.getByRole("combobox", { name: "Knowledge base" }).selectOption("handbook");
    expect(await page.getByLabel("Collection").inputValue()).toBe("people");
    expect(await page.getByLabel("Vector DB").inputValue()).toBe("default");
    await page.getByLabel("Collection").fill("other");
    await page.getByLabel("Injection mode").selectOption("prepend_system");
    await page.getByRole("status").getByText("prompt cache").waitFor();
    await press(page, "YAML");
    expect(await page.getByLabel("Configuration as YAML").inputValue()).toContain("collection: other");
  });

  test("a stale save changes nothing, and the edit can be carried over", async () => {
    const page = await open(gateway);
    await press(page, "Remove Context integrity");
    await page.getByRole("link", { name: "Activity" }).click();
    await gateway.admin("/admin/config", { method: "PUT", body: savedText().replace("Keep me", "A colleague's") });
    await page.getByRole("link", { name: "Develop" }).click();
    await press(page, "Save and deploy");
    await press(page, "Apply my changes to the newest version");
    expect(savedAction().policies).toHaveLength(2);
    await page.getByText("Nothing was saved").waitFor({ state: "detached" });
    await deploy(page);
    expect(savedText()).toStartWith("# A colleague's");
    expect(savedAction().policies).toEqual([{ type: "prompt_protection" }]);
  });
});
