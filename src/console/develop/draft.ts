import { applyPatch, structuredPatch } from "diff";
import { useState } from "preact/hooks";
import type { Saved } from "./config-api.ts";

export interface Draft {
  base: Saved;
  text: string;
}

/** Unsaved changes outlast a visit to another page. They stay in memory, since a secret may have been typed. */
let unsaved: Draft | undefined;

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

export function draftOf(base: Saved): Draft {
  return { base, text: base.text };
}

export function useDraft(saved: Saved): [Draft, (draft: Draft) => void] {
  const [draft, setDraft] = useState(unsaved ?? draftOf(saved));
  function keep(next: Draft): void {
    unsaved = next.text === next.base.text ? undefined : next;
    setDraft(next);
  }
  return [draft, keep];
}

/** The draft's changes on top of a newer version. Throws if both changed the same part. */
export function rebase({ base, text }: Draft, newer: Saved): Draft {
  const merged = applyPatch(newer.text, structuredPatch("", "", base.text, text));
  if (merged !== false) return { base: newer, text: merged };
  throw new Error(
    `Version ${newer.version} changed the same lines. Copy what you need from the YAML view, then discard your changes.`,
  );
}
