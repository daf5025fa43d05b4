import { type Static, type TObject, type TProperties, type TUnsafe, Type } from "@sinclair/typebox";
import { Choice, Name, Strict } from "../../../schemas/shapes.ts";
import type { Awaitable, BuildContext, Findings } from "../../core/deployment.ts";
import { ROLES, type Segment } from "../../core/text.ts";

export type Side = "input" | "output";

/** A type and a place, never the value. Positions are UTF-16 offsets into the scanned text. */
export interface Finding {
  type: string;
  start: number;
  end: number;
}

/** What a detector may know of the text it scans. */
export type Source = Pick<Segment, "role" | "kind" | "json">;

/** A pure function of text, linear in its length. Slicing, streams, masks and records are the caller's job. */
export interface Detector {
  /** Findings may overlap and come in any order. */
  scan(text: string, source: Source, side: Side): Finding[];
  /**
   * Given the start of a longer text: the length of the prefix in which no finding could start, vanish or grow,
   * whatever follows. It decides how much of a stream is held back, and where a long text is sliced, so it should
   * look only at the end of `text`. Without it, a text is only ever scanned whole and a stream is held.
   */
  settled?(text: string): number;
  /** How much text before a slice or a streamed piece a scan must see. Default 64. */
  readonly lookbehind?: number;
}

export interface Scanning {
  detector: Detector;
  /** `drop` removes a retrieved passage, and blocks any other text. */
  action: "block" | "flag" | "mask" | "drop";
  /** Gives the caller their own masked values back in the answer. */
  restore?: boolean;
}

/** A rule about whole texts. It runs after every mask, and holds a stream. */
export interface Judging {
  /**
   * Returns why the text fails, in words that do not quote it. On output, `texts` holds each choice's content as the
   * caller will receive it, and is undefined for a choice with none. On input it holds the whole request's text.
   */
  judge(texts: (string | undefined)[]): string | undefined;
  action: "block" | "flag";
}

const COMMON_FIELDS = {
  name: Type.Optional(Name({ description: "Names the entry in traces and error codes. Default: its type." })),
  roles: Type.Optional(Type.Array(Choice(ROLES), { minItems: 1, description: "Check only these roles' input." })),
  failure_posture: Choice(["closed", "open", "degraded"], {
    default: "closed",
    description: "What happens to content that cannot be read, such as an uploaded file or token ids.",
  }),
};

export type BuiltinConfig = Static<TObject<typeof COMMON_FIELDS>> & { type: string };

/** `types` is the detector's own name, then the other names that select it. */
export function BuiltinSchema<const Types extends readonly string[], Fields extends TProperties>(
  types: Types,
  fields: Fields,
): TObject<typeof COMMON_FIELDS & Fields & { type: TUnsafe<Types[number]> }> {
  return Strict({ type: Choice(types), ...COMMON_FIELDS, ...fields }) as never;
}

export interface BuiltinDefinition<Schema extends TObject = TObject> {
  readonly schema: Schema;
  /** The lists under `guardrails` in which it may stand. */
  readonly sides: Side[];
  /** The sides that it covers under `policies`; empty if it is no policy. */
  readonly policySides: Side[];
  check?(config: Static<Schema>, findings: Findings): void;
  /** Runs in each worker at load. Import heavy code and weights here. */
  create(config: Static<Schema>, context: BuildContext): Awaitable<Scanning | Judging>;
}

export function defineBuiltin<Schema extends TObject>(
  definition: BuiltinDefinition<Schema>,
): BuiltinDefinition<Schema> {
  return definition;
}
