import { afterAll, expect, test } from "bun:test";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parse, stringify } from "yaml";
import { loadConfig } from "../src/config/load.ts";
import { ConfigSchema } from "../src/config/schema.ts";

const root = join(import.meta.dir, "..");
const dir = mkdtempSync(join(tmpdir(), "sluice-docs-"));
afterAll(() => rmSync(dir, { recursive: true }));

const pages = ["README.md", "CHANGELOG.md", ...new Bun.Glob("docs/**/*.md").scanSync(root)];
const blocks = pages.flatMap((page) => {
  const text = readFileSync(join(root, page), "utf8");
  return [...text.matchAll(/^ *```ya?ml\n(.*?)^ *```/gms)].map((match) => [
    `${page}:${text.slice(0, match.index).split("\n").length}`,
    match[1],
  ]);
});

const [OriginSchema] = Object.values(ConfigSchema.properties.origins.patternProperties);

/** Puts each top key of a fragment where it belongs in a minimal config. */
function wholeConfig(fragment) {
  const [top, origin, action] = [{}, {}, {}];
  for (const [key, value] of Object.entries(fragment)) {
    (key in ConfigSchema.properties ? top : key in OriginSchema.properties ? origin : action)[key] = value;
  }
  const minimal = { type: "ai_proxy", providers: [{ name: "openai", api_key: "${OPENAI_API_KEY}" }] };
  const wrapped = { authentication: "none", ...origin, action: { ...minimal, ...origin.action, ...action } };
  const needsOrigin = !top.origins || Object.keys({ ...origin, ...action }).length > 0;
  return { ...top, origins: { ...top.origins, ...(needsOrigin && { "docs.example.com": wrapped }) } };
}

/** Makes every secret that the block names exist, in its own backends or in `production`. */
function provideSecrets(config, text) {
  const names = [...text.matchAll(/secret:\/\/[\w-]+\/([\w./-]+)/g)].map((match) => match[1]);
  writeFileSync(join(dir, "secrets.yaml"), stringify(Object.fromEntries(names.map((name) => [name, `${name}-value`]))));
  const backends = (((config.proxy ??= {}).secrets ??= {}).backends ??= []);
  if (!backends.some(({ name }) => name === "production")) backends.push({ type: "file", name: "production" });
  for (const backend of backends) if (backend.type === "file") backend.path = "secrets.yaml";
}

/** Every variable without a fallback is set, to a value of the kind that its name suggests. */
function environmentFor(text) {
  const valueOf = (name) => {
    if (/REDIS.*URL/.test(name)) return "redis://redis.example.com";
    if (name.endsWith("URL")) return "https://service.example.com";
    return /(PORT|_MS)$/.test(name) ? "1000" : name.toLowerCase().replaceAll("_", "-");
  };
  return Object.fromEntries([...text.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [name, valueOf(name)]));
}

test("the docs hold examples", () => expect(blocks).not.toBeEmpty());

test.each(blocks)("the YAML at %s loads", (_, text) => {
  const config = wholeConfig(parse(text, { merge: true }));
  provideSecrets(config, text);
  const whole = stringify(config, { lineWidth: 0 });
  expect(() => loadConfig(whole, join(dir, "sluice.yaml"), { environment: environmentFor(whole) })).not.toThrow();
});

/** A page without its fenced code, where `#` and brackets mean something else. */
const proseOf = (path) => readFileSync(path, "utf8").replace(/^ *```.*?^ *```/gms, "");

/** The anchors that GitHub gives a page's headings. A repeated one gets a number. */
function anchorsOf(path) {
  const anchors = new Set();
  for (const [, heading] of proseOf(path).matchAll(/^#+ (.*)$/gm)) {
    const slug = heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-");
    let anchor = slug;
    for (let count = 1; anchors.has(anchor); count++) anchor = `${slug}-${count}`;
    anchors.add(anchor);
  }
  return anchors;
}

function linksOf(page) {
  const targets = [...proseOf(join(root, page)).matchAll(/\]\(([^)\s]+)\)/g)].map((match) => match[1]);
  return targets.filter((target) => !/^[a-z]+:/.test(target));
}

test.each(pages)("the links of %s lead to files and headings", (page) => {
  const isBroken = (link) => {
    const [file, anchor] = link.split("#");
    const path = file ? join(root, dirname(page), file) : join(root, page);
    return !existsSync(path) || (anchor !== undefined && !anchorsOf(path).has(anchor));
  };
  expect(linksOf(page).filter(isBroken)).toEqual([]);
});

test("the README leads to every page", () => {
  const linked = linksOf("README.md");
  expect(pages.filter((page) => page.startsWith("docs/") && !linked.includes(page))).toEqual([]);
});
