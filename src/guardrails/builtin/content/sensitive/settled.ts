/** Where a text can be cut, so that whatever follows changes no finding before the cut. */
import { openIban } from "./accounts.ts";
import { openAssignment } from "./credentials.ts";
import { openPrivateKey } from "./private-key.ts";
import { asciiClass, endOf, textBefore, UNSPACED, UNSPACED_RUN } from "./reading.ts";

const SPACE = 32;
const isBreak = asciiClass(/[\s"]/);
// A number goes on after a space, and the word after it may be its label.
const endsNumber = asciiClass(/[\d)]/);
const EXTENSION_BEFORE = /\d ?ext\.? $/i;
const WIDE_BREAKS = "、。，；！？";
const UNSPACED_AHEAD = new RegExp(`[${UNSPACED}]{${UNSPACED_RUN + 1}}`, "y");

function followsBreak(text: string, position: number): boolean {
  const code = text.charCodeAt(position - 1);
  if (code === SPACE) {
    return !endsNumber(text.charCodeAt(position - 2)) && !EXTENSION_BEFORE.test(textBefore(text, position, 7));
  }
  if (code < 0xe00) return isBreak(code);
  return WIDE_BREAKS.includes(text[position - 1] as string) || endOf(UNSPACED_AHEAD, text, position - 1) > 0;
}

export function settledLength(text: string, json: boolean): number {
  let cut = Math.min(openPrivateKey(text, json) ?? text.length, openAssignment(text, json) ?? text.length);
  while (cut > 0) {
    if (!followsBreak(text, cut)) cut--;
    else {
      const open = openIban(text, cut);
      if (open === undefined) break;
      cut = open;
    }
  }
  return cut;
}
