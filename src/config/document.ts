import { type Document, type DocumentOptions, isAlias, isScalar, type LineCounter, type Node } from "yaml";
import { parseDocument, type ParseOptions, type SchemaOptions, visit, YAMLParseError } from "yaml";

export const MAX_ALIASES = 100_000;
export const YAML_LAYOUT = { lineWidth: 0 } as const;

/** Finds repeated keys itself, since the library compares each key with every earlier one. */
export function parseYaml(text: string, options: ParseOptions & DocumentOptions & SchemaOptions): Document {
  const document = parseDocument(text, { ...options, uniqueKeys: false, prettyErrors: false, logLevel: "error" });
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        const [start = 0, end = 0] = key.range ?? [];
        if (seen.has(key.value)) document.errors.push(new YAMLParseError([start, end], "DUPLICATE_KEY", ""));
        seen.add(key.value);
      }
    },
  });
  return document;
}

export function parseConfig(text: string, lineCounter?: LineCounter): Document {
  return parseYaml(text, { lineCounter, merge: true });
}

/** Gives an alias's target, and any other node as it is. The library's own look-up walks the document each time. */
export function aliasResolver(document: Document): (node: unknown) => unknown {
  let targets: Map<unknown, Node | undefined> | undefined;
  return (node) => (isAlias(node) ? (targets ??= aliasTargets(document)).get(node) : node);
}

function aliasTargets(document: Document): Map<unknown, Node | undefined> {
  const anchors = new Map<string, Node>();
  const targets = new Map<unknown, Node | undefined>();
  visit(document, {
    Alias: (_, alias) => void targets.set(alias, anchors.get(alias.source)),
    Value: (_, node) => void (node.anchor && anchors.set(node.anchor, node)),
  });
  return targets;
}
