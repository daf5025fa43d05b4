import type { Cancellation } from "../../core/cancellation.ts";
import type { Answer } from "./client.ts";
import type { Piece } from "./pieces.ts";
import { type Edit, editsOfRewrite, editsOfSpans } from "./rewrite.ts";

const FAN_OUT = 8;

/** What a vendor said of all the pieces of one text. */
export interface Survey {
  blocked: boolean;
  /** Why some piece has no verdict. */
  failure: string | undefined;
  /** Some rewrite could not be traced back to its segments. */
  untraceable: boolean;
  categories: unknown[];
  rewrites: Edit[];
  findings: Edit[];
}

/**
 * Asks about several pieces at a time. A block cancels the rest. A failure does not, since a later piece may yet be
 * blocked or rewritten, and that holds under every posture.
 */
export async function survey(
  pieces: Piece[],
  ask: (piece: Piece) => Promise<Answer>,
  cancellation: Cancellation,
): Promise<Survey> {
  const result: Survey = {
    blocked: false,
    failure: undefined,
    untraceable: false,
    categories: [],
    rewrites: [],
    findings: [],
  };
  const answers: (Answer | undefined)[] = [];
  let next = 0;
  async function work(): Promise<void> {
    while (next < pieces.length && !cancellation.reason) {
      const index = next++;
      const answer = (answers[index] = await ask(pieces[index] as Piece));
      if (typeof answer !== "string" && !answer.allowed && pieces.length > 1) cancellation.cancel("superseded");
    }
  }
  await Promise.all(Array.from({ length: Math.min(FAN_OUT, pieces.length) }, work));
  for (const [index, piece] of pieces.entries()) {
    const answer = answers[index] ?? (cancellation.reason === "timeout" ? "timeout" : "cancelled");
    if (typeof answer === "string") {
      result.failure ??= answer;
      continue;
    }
    result.blocked ||= !answer.allowed;
    if (Array.isArray(answer.categories)) result.categories.push(...new Set(answer.categories));
    for (const edit of answer.spans ? editsOfSpans(piece, answer.spans) : []) result.findings.push(edit);
    const edits = answer.rewritten === undefined ? [] : editsOfRewrite(piece, answer.rewritten);
    result.untraceable ||= !edits;
    for (const edit of edits ?? []) result.rewrites.push(edit);
  }
  return result;
}
