import type { Passage } from "../passage-store.ts";

/** Text that belongs together, of any length: what stands under a heading, a page, a record. No passage spans two. */
export type Section = Passage;

/** Turns a file into its sections, in reading order. Throws `unreadableDocument` rather than give garbled text. */
export type Extractor = (bytes: Uint8Array) => Section[] | Promise<Section[]>;
