import { type Document, isAlias, type LineCounter, type Node, parseDocument, visit } from "yaml";

export const MAX_ALIASES = 100_000;
export const YAML_LAYOUT = { lineWidth: 0 } as const;

export function parseConfig(text: string, lineCounter?: LineCounter): Document {
  return parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: "error" });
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
