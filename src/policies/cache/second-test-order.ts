/** Who does what to whom: the same words in other places. */
import type { Term } from "./second-test-terms.ts";
import { ARTICLES, ROLES } from "./second-test-words.ts";

/** The keys beside a word, where it first stands. The edge of the text is "". */
export interface Slot {
  before: string;
  after: string;
}

export function slotsOf(terms: Term[]): Map<string, Slot> {
  const spine = terms.filter(({ word, kind }) => kind !== "filler" || !ARTICLES.has(word));
  const slots = new Map<string, Slot>();
  for (const [at, { key, kind }] of spine.entries()) {
    if (kind === "filler" || slots.has(key)) continue;
    slots.set(key, { before: spine[at - 1]?.key ?? "", after: spine[at + 1]?.key ?? "" });
  }
  return slots;
}

/** Whether two words have taken each other's slots: "A to B", "B to A". */
export function tradeSlots(a: Map<string, Slot>, b: Map<string, Slot>): boolean {
  const moves = new Set<string>();
  for (const [key, { before: from }] of a) {
    const to = b.get(key)?.before ?? from;
    if (from === to) continue;
    if (moves.has(`${to} ${from}`)) return true;
    moves.add(`${from} ${to}`);
  }
  return false;
}

/** Each word's prepositions in the two texts, where they differ. */
export function changedRoles(a: Map<string, Slot>, b: Map<string, Slot>): string[][] {
  return [...a].flatMap(([key, { before }]) => {
    const [role, other] = [ROLES.get(before), ROLES.get(b.get(key)?.before ?? "")];
    return role && other && role !== other ? [[role, other]] : [];
  });
}

/** Whether `b` is `a`, or `a` with its opening moved to the end: "In Go, how do I sort?", "How do I sort in Go?" */
export function isRotation(a: string[], b: string[]): boolean {
  return a.length === b.length && `\n${[...a, ...a].join("\n")}\n`.includes(`\n${b.join("\n")}\n`);
}

/** Whether one key was added, removed or replaced, and all others stayed in place. */
export function oneEditApart(a: string[], b: string[]): boolean {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return Math.max(a.length, b.length) - head - tail === 1;
}

/** Whether three neighbours stand in reverse: "Ada owes Bob", "Bob owes Ada". */
export function mirrorsThree(a: Term[], b: Term[]): boolean {
  const triples = (terms: Term[]): Set<string> =>
    new Set(terms.slice(2).map(({ key }, at) => `${terms[at]!.key} ${terms[at + 1]!.key} ${key}`));
  return !triples(a.toReversed())
    .difference(triples(a))
    .isDisjointFrom(triples(b).difference(triples(b.toReversed())));
}

/** Whether each text aims at a word that the other has in another part: "a list into a set", "a set to a list". */
export function tradeTargets(a: Term[], b: Term[]): boolean {
  const [first, second] = [targetsOf(a), targetsOf(b)];
  const displaced = (terms: Term[], own: Set<string>, others: Set<string>): boolean =>
    terms.some(({ key }) => others.has(key) && !own.has(key));
  return displaced(a, first, second) && displaced(b, second, first);
}

function targetsOf(terms: Term[]): Set<string> {
  const targets = new Set<string>();
  for (const [at, { word }] of terms.entries()) {
    if (ROLES.get(word) !== "to" && word !== "than") continue;
    const hasArticle = ARTICLES.has(terms[at + 1]?.word ?? "");
    const target = terms[at + (hasArticle ? 2 : 1)];
    // A bare "to" more often leads a verb.
    if (target && (hasArticle || word !== "to" || target.kind === "name")) targets.add(target.key);
  }
  return targets;
}
