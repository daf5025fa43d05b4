import { type Document, type Node, visit, type YAMLSeq } from "yaml";

/** Reorders a list as written, each entry with its comments. `order` holds the old position of each new one. */
export function reorderEntries(list: YAMLSeq, order: readonly number[], document: Document): void {
  // An alias cannot stand ahead of its anchor, so one whose anchor may move is written out.
  const inList = new Set<unknown>();
  visit(list, {
    Value: (_, node) => void inList.add(node),
    Alias(_, alias) {
      const target = alias.resolve(document);
      if (!target || !inList.has(target)) return undefined;
      const { comment, commentBefore } = alias;
      return Object.assign(target.clone() as Node, { anchor: undefined, comment, commentBefore });
    },
  });
  // The parser hangs the comment above the first entry on the list.
  const [first] = list.items as { commentBefore?: string | null }[];
  if (first && list.commentBefore) [first.commentBefore, list.commentBefore] = [list.commentBefore, null];
  list.items = order.map((from) => list.items[from]);
}
