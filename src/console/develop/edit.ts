/** Edits a config as text in and text out. Comments and references stay, and an edit changes only the place it names. */
import { type Document, isAlias, isCollection, isMap, isNode, isScalar, visit } from "yaml";
import type { Node, YAMLMap, YAMLSeq } from "yaml";
import { aliasResolver, MAX_ALIASES, parseConfig, YAML_LAYOUT } from "../../config/document.ts";
import { reorderEntries } from "../../policies/order-yaml.ts";

export type Path = readonly (string | number)[];

/** Throws if the text is not valid YAML. */
export function valueOf(text: string): unknown {
  const document = parseConfig(text);
  const [error] = document.errors;
  if (error) throw new Error(`Line ${text.slice(0, error.pos[0]).split("\n").length}: ${error.message}`);
  return document.toJS({ maxAliasCount: MAX_ALIASES });
}

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce((parent, key) => (parent as Record<string, unknown> | undefined)?.[key], value) ?? undefined;
}

/** Sets keys of the map at `path`. An undefined value removes its key. */
export function setFields(text: string, path: Path, fields: Record<string, unknown>): string {
  return edit(text, (document) => {
    const map = own(document, path, {}) as YAMLMap;
    for (const [key, value] of Object.entries(fields)) {
      release(document, map.get(key, true));
      if (value !== undefined) {
        const old = map.get(key, true);
        const node = document.createNode(value, { flow: isCollection(old) ? old.flow : Array.isArray(value) });
        map.set(key, Object.assign(node, { comment: old?.comment, commentBefore: old?.commentBefore }));
        continue;
      }
      map.delete(key);
      if (key in map.toJS(document)) spellOutMerges(document, map).delete(key);
    }
  });
}

export function addEntry(text: string, path: Path, entry: unknown): string {
  return edit(text, (document) => (own(document, path, []) as YAMLSeq).add(document.createNode(entry)));
}

/** `order` holds the old position of each new one. An entry that it leaves out is removed. */
export function arrange(text: string, path: Path, order: number[]): string {
  return edit(text, (document) => {
    const list = own(document, path, []) as YAMLSeq;
    for (const [index, entry] of list.items.entries()) if (!order.includes(index)) release(document, entry);
    reorderEntries(list, order, document);
  });
}

function edit(text: string, change: (document: Document) => void): string {
  const document = parseConfig(text);
  const untouched = new Set(document.toString(YAML_LAYOUT).split("\n"));
  change(document);
  const edited = document.toString(YAML_LAYOUT);
  // The library evens out spacing, such as that of aligned comments. Untouched lines get theirs back.
  const unspaced = (line: string): string => line.replace(/(?<=\S) +/g, "");
  const written = new Map(text.split("\n").map((line) => [unspaced(line), line]));
  const lines = edited.split("\n").map((line) => (untouched.has(line) && written.get(unspaced(line))) || line);
  return parseConfig(lines.join("\n")).toString(YAML_LAYOUT) === edited ? lines.join("\n") : edited;
}

/** The collection at `path`, made if missing, and shared with no other place by an alias or a merge. */
function own(document: Document, path: Path, empty: object): Node {
  let parent = document.contents as YAMLMap | YAMLSeq;
  for (const [depth, key] of path.entries()) {
    if (isMap(parent) && !parent.has(key) && key in parent.toJS(document)) spellOutMerges(document, parent);
    let node: unknown = parent.get(key, true);
    if (isAlias(node)) node = copyOf(node.resolve(document)!, node);
    if (!isCollection(node)) node = document.createNode(depth === path.length - 1 ? empty : {});
    parent.set(key, node);
    parent = node as YAMLMap | YAMLSeq;
    if (parent.anchor) writeOutAliases(document, new Set([parent]));
  }
  if (parent.items.length === 0) parent.flow = false;
  return parent;
}

/** Frees a node to be replaced or removed: whatever refers to it, or into it, gets a copy. */
function release(document: Document, node: unknown): void {
  const anchored = new Set<unknown>();
  if (isNode(node)) visit(node, { Value: (_, inner) => void (inner.anchor && anchored.add(inner)) });
  if (anchored.size > 0) writeOutAliases(document, anchored);
}

function writeOutAliases(document: Document, targets: Set<unknown>): void {
  const follow = aliasResolver(document);
  visit(document, {
    Alias(_, alias) {
      // An alias inside a fresh copy is not known to `follow`.
      const target = follow(alias) ?? alias.resolve(document);
      return targets.has(target) ? copyOf(target as Node, alias) : undefined;
    },
  });
}

function copyOf(target: Node, { comment, commentBefore }: Node): Node {
  const copy = Object.assign(target.clone() as Node, { comment, commentBefore });
  visit(copy, { Value: (_, node) => void delete node.anchor });
  return copy;
}

function spellOutMerges(document: Document, map: YAMLMap): YAMLMap {
  const whole: object = map.toJS(document);
  map.items = map.items.filter(({ key }) => !(isScalar(key) && typeof key.value === "symbol"));
  for (const [key, value] of Object.entries(whole))
    if (!map.has(key)) map.set(key, document.createNode(value, { aliasDuplicateObjects: false }));
  return map;
}
