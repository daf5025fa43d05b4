import type { TSchema } from "@sinclair/typebox";
import { type Document, isMap, isScalar, isSeq, type Pair, type Scalar, type YAMLMap } from "yaml";
import type { ConfigPath } from "../core/deployment.ts";
import { recordValueSchema, variantFor } from "./conform.ts";
import { aliasResolver } from "./document.ts";
import { ConfigSchema } from "./schema.ts";

/** One use of a scalar. An anchored scalar has one for each alias of it, or of anything around it. */
export interface ScalarUse {
  node: Scalar;
  schema: TSchema | undefined;
  path: ConfigPath;
  /** The path, with list entries by name, so that it outlasts a reordering. */
  place: string;
  /** The types and URLs of the entries around it, which decide where its value is sent. */
  destination: Scalar[];
}

/** Walks a document, valid or not, beside the config schema. */
export function scalarUses(document: Document): ScalarUse[] {
  const uses: ScalarUse[] = [];
  const open = new Set<unknown>();
  const resolve = aliasResolver(document);
  const textOf = (node: unknown): string => String((resolve(node) as Scalar | null)?.source);

  /** A map's own pairs, then the merged ones: for each key, the first is in force. */
  function pairsOf(map: YAMLMap, seen: Set<unknown> = new Set()): Pair[] {
    seen.add(map);
    const merges = map.items.filter(({ key }) => isScalar(key) && typeof key.value === "symbol");
    const sources = merges
      .map(({ value }) => resolve(value))
      .flatMap((source) => (isSeq(source) ? source.items.map(resolve) : [source]));
    return [
      ...map.items.filter((pair) => !merges.includes(pair)),
      ...sources.flatMap((source) => (isMap(source) && !seen.has(source) ? pairsOf(source, seen) : [])),
    ];
  }

  function fieldsOf(node: unknown): Record<string, unknown> {
    const pairs = isMap(node) ? pairsOf(node).toReversed() : [];
    return Object.fromEntries(pairs.map(({ key, value }) => [textOf(key), resolve(value)]));
  }

  /** A field that is a URL, a list of them, or a group of servers that lists them under `nodes`. */
  function urlsIn(field: unknown, schema: TSchema | undefined): unknown[] {
    if (schema?.properties?.nodes) return urlsIn(fieldsOf(field).nodes, schema.properties.nodes);
    if (schema?.items?.["x-url"]) return isSeq(field) ? field.items.map(resolve) : [];
    return schema?.["x-url"] ? [field] : [];
  }

  function visit(
    given: unknown,
    declared: TSchema | undefined,
    path: ConfigPath,
    place: string,
    outer: Scalar[],
  ): void {
    const node = resolve(given);
    if (open.has(node)) return;
    const fields = fieldsOf(node);
    let schema = declared;
    while (schema?.anyOf) schema = variantFor(schema, outline(node, fields));
    if (isScalar(node)) return void uses.push({ node, schema, path, place, destination: outer });
    open.add(node);
    if (isSeq(node)) {
      for (const [index, item] of node.items.entries()) {
        const { name } = fieldsOf(resolve(item));
        visit(item, schema?.items, [...path, index], `${place}[${name ? JSON.stringify(textOf(name)) : index}]`, outer);
      }
    } else if (isMap(node)) {
      const routing = Object.keys(fields)
        .sort()
        .flatMap((key) =>
          key === declared?.["x-tag"] || key === "type" ? fields[key] : urlsIn(fields[key], schema?.properties?.[key]),
        );
      const destination = [...outer, ...routing.filter((field) => isScalar(field))];
      for (const { key, value } of pairsOf(node)) {
        const name = textOf(key);
        const inner = `${place}.${JSON.stringify(name)}${resolve(value) === fields[name] ? "" : " overridden"}`;
        visit(key, undefined, path, `${inner} key`, destination);
        visit(
          value,
          schema && (recordValueSchema(schema) ?? schema.properties?.[name]),
          [...path, name],
          inner,
          destination,
        );
      }
    }
    open.delete(node);
  }

  visit(document.contents, ConfigSchema, [], "", []);
  return uses;
}

/** As much of a node's value as it takes to choose a member of a union. */
function outline(node: unknown, fields: Record<string, unknown>): unknown {
  if (isScalar(node)) return node.value;
  if (isSeq(node)) return [];
  return Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, isScalar(field) ? field.value : field]));
}
