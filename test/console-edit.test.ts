import { expect, test } from "bun:test";
import { addEntry, arrange, setFields, valueOf } from "../src/console/develop/edit.ts";

const SHARED = `# Top
a:
  action: &action
    guardrails: &guardrails {streaming: hold}    # aligned
    policies:
      # first
      - &rag
        type: rag
        top_k: &k 2 # few
        collection: \${COLLECTION}
      # second
      - <<: *rag
        name: again
b:
  action: *action
c:
  action:
    <<: *action
    other: *k
`;

const POLICY_EDITS = {
  set: [(text, path) => setFields(text, [...path, 0], { top_k: 9 }), (list) => (list[0].top_k = 9)],
  clear: [(text, path) => setFields(text, [...path, 1], { top_k: undefined }), (list) => delete list[1].top_k],
  add: [(text, path) => addEntry(text, path, { type: "pii" }), (list) => list.push({ type: "pii" })],
  swap: [(text, path) => arrange(text, path, [1, 0]), (list) => list.reverse()],
  remove: [(text, path) => arrange(text, path, [1]), (list) => list.shift()],
};

test.each(["a", "b", "c"].flatMap((origin) => Object.keys(POLICY_EDITS).map((name) => [name, origin])))(
  "%s in origin %s changes nothing that shares its anchors",
  (name, origin) => {
    const [edit, expectedChange] = POLICY_EDITS[name];
    const expected = JSON.parse(JSON.stringify(valueOf(SHARED)));
    expectedChange(expected[origin].action.policies);
    expect(valueOf(edit(SHARED, [origin, "action", "policies"]))).toEqual(expected);
  },
);

const PLAIN = `# Top
key: "\${KEY}"      # aligned
other: {a: 1}       # too

policies:
  # first
  - type: rag
    top_k: 2 # few
  # second
  - type: pii
`;

test("an edit leaves every other line as it was written", () => {
  expect(setFields(PLAIN, ["policies", 0], { top_k: 3 })).toBe(PLAIN.replace("top_k: 2", "top_k: 3"));
});

test("comments move with their entries", () => {
  expect(arrange(PLAIN, ["policies"], [1, 0])).toMatch(/# second\n {2}- type: pii\n {2}# first\n {2}- type: rag/);
});

test.each(["a:\n", "a: {}\n", "a:\n  b:\n", "a:\n  b: []\n", "z: 1\n"])("a list is made where %j has none", (text) => {
  expect(valueOf(addEntry(text, ["a", "b"], { type: "rag" })).a).toEqual({ b: [{ type: "rag" }] });
});

test.each(["a: b # c", "x\ny: z", "true", "12", "*a", "${A}, }"])("the text %j stays text", (typed) => {
  expect(valueOf(setFields(PLAIN, ["other"], { a: typed })).other).toEqual({ a: typed });
});
