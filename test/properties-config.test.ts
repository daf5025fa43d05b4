import { expect } from "bun:test";
import { parse, stringify } from "yaml";
import { redactConfig, restoreConfig } from "../src/config/redact.ts";
import { References } from "../src/config/references.ts";
import { compileTemplate, renderTemplate } from "../src/core/template.ts";
import { orderPolicies } from "../src/policies/order.ts";
import { property } from "./support/generate.ts";

const LOOKALIKES = ["${A}", "#{model}", "{{slot}}", "$&", "$", "é", "}"];

property("a template substitutes once, whatever its values spell", (random) => {
  const [variable, model, slot] = [0, 1, 2].map(() => `v${random.text(3, LOOKALIKES)}`);
  const references = [
    ["${A}", variable],
    ["${B:-else}", "else"],
    ["$${A}", "${A}"],
    ["a $ { } ", "a $ { } "],
  ];
  const written = (pairs) => pairs.map(([source]) => source).join("");
  const meant = (pairs) => pairs.map(([, value]) => value).join("");
  const all = random.list(8, () => random.pick([...references, ["#{model}", model], ["{{ slot }}", slot]]));
  expect(renderTemplate(compileTemplate(written(all), { A: variable }), { model }, () => slot)).toBe(meant(all));
  const plain = random.list(8, () => random.pick(references));
  expect(new References({}, { A: variable }).resolve(written(plain), { type: "string" }, [])).toBe(meant(plain));
});

property("policies sort by phase, stably, and those not said to move keep their order", (random) => {
  const RANKS = {
    prompt_template: 0,
    prompt_decorator: 1,
    rag: 2,
    prompt_protection: 3,
    context_integrity: 3,
    semantic_cache: 4,
  };
  const policies = random.list(9, () => ({ type: random.pick(Object.keys(RANKS)) }));
  const { order, moved } = orderPolicies(policies);
  const keys = order.map((from) => RANKS[policies[from].type] * 10 + from);
  const rising = (values) => [...new Set(values)].sort((left, right) => left - right);
  expect([keys, keys.length]).toEqual([rising(keys), policies.length]);
  const staying = order.filter((from) => !moved.some((move) => move.from === from));
  expect(staying).toEqual(rising(staying));
  expect(orderPolicies(order.map((from) => policies[from])).moved).toEqual([]);
});

property(
  "redaction hides every credential, and restoring gives the same config, in any YAML style",
  (random) => {
    const secret = () => `${random.text(3)}HUSH${random.text(3)}x`;
    const providers = random.list(3, (at) => ({
      name: `p${at}`,
      base_url: `https://user:HUSH${at}@example.com/v1?key=HUSH`,
      api_key: secret(),
    }));
    const config = {
      proxy: { admin: { token: secret() } },
      origins: { a: { action: { type: "ai_proxy", providers } } },
    };
    const stored = stringify(config, {
      collectionStyle: random.pick(["block", "flow"]),
      defaultStringType: random.pick(["PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE", "BLOCK_LITERAL", "BLOCK_FOLDED"]),
      defaultKeyType: "PLAIN",
    });
    const shown = redactConfig(stored);
    expect(shown).not.toContain("HUSH");
    expect(parse(restoreConfig(shown, stored))).toEqual(parse(stored));
  },
  100,
);
