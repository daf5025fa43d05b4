import { isMap, isNode, isScalar } from "yaml";
import { parseConfig, YAML_LAYOUT } from "./document.ts";
import { redactComments } from "./redact.ts";

/** What the hosts of a fleet share of a config: all but `proxy`, with no old key left in a comment. */
export function sharedText(text: string): string {
  return redactComments(withoutProxy(text));
}

function withoutProxy(text: string): string {
  const document = parseConfig(text);
  const root = document.contents;
  if (!isMap(root) || document.errors.length > 0) return text;
  const pair = root.items.find(({ key }) => isScalar(key) && key.value === "proxy");
  if (!isNode(pair?.key) || !isNode(pair.value)) return text;
  if (root.flow || pair.key.anchor || pair.key.tag) {
    document.delete("proxy");
    return document.toString({ ...YAML_LAYOUT, verifyAliasOrder: false });
  }
  // Cut from the text, so that the rest keeps its layout.
  return text.slice(0, pair.key.range?.[0]) + text.slice(pair.value.range?.[2]).trimStart();
}
