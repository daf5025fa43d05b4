export const ROLES = ["system", "user", "assistant", "tool", "retrieved"] as const;
export type Role = (typeof ROLES)[number];

/** `field` is any other text that the reader could see: names, schemas, and fields Sluice does not know. */
export type SegmentKind = "content" | "reasoning" | "tool_arguments" | "tool_definition" | "field";

/** One piece of text in a request or an answer, and the way to change it. */
export interface Segment {
  readonly role: Role;
  readonly kind: SegmentKind;
  /** Segments of one message, choice, tool or passage share a group. */
  readonly group: number;
  /** Always current: it reflects earlier writes. */
  readonly text: string;
  /** The text is JSON with its escapes decoded, except `\"` and `\\`. Text put inside a string must escape those two. */
  readonly json?: boolean;
  /** False when the change cannot be written back; the caller must then block. */
  write(text: string): boolean;
  /** Only a retrieved passage can be left out. */
  drop?(): void;
}

export interface TextView {
  readonly segments: Segment[];
  /** There is content that carries text and cannot be read: an uploaded file, token ids, binary output. */
  readonly unreadable: boolean;
  /** In an answer, the segments of each choice. Absent when the whole answer is one. */
  readonly payloads?: Segment[][] | undefined;
  /** A segment was written to. */
  readonly changed: boolean;
}

/** Changes or holds back a text that arrives in pieces. Each call returns what may now go on. */
export interface TextFilter {
  push(text: string): string;
  flush(): string;
}

export function viewOf(segments: Segment[]): TextView {
  return { segments, unreadable: false, changed: false };
}

export const UNREADABLE: TextView = { segments: [], unreadable: true, changed: false };

/** A view of a string that stands alone. Read `segments[0].text` for the result. */
export function viewOfText(role: Role, text: string): TextView {
  const segment = {
    role,
    kind: "content" as const,
    group: 0,
    text,
    write(next: string): boolean {
      segment.text = next;
      view.changed = true;
      return true;
    },
  };
  const view = { segments: [segment], unreadable: false, changed: false };
  return view;
}
