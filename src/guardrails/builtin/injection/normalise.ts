/** Text as a model would read it: no disguises, accents or invisible characters. Case is kept. */
export interface Normalised {
  text: string;
  /** Where each character stood in the original, and one more for its end. Absent when nothing moved. */
  origins?: (() => Int32Array) | undefined;
  /** Invisible characters stood next to letters, where they may have joined a word or parted two. */
  ambiguous: boolean;
}

// NFKD leaves these alone: Cyrillic, Greek, small capitals and typographic marks. Each pair is a character and its twin.
const LOOK_ALIKES = new Map(
  (
    "аa вb еe кk мm нh оo рp сc тt уy хx іi јj ѕs ԁd ԛq ԝw һh ӏl ԍg αa βb εe ιi κk νv οo ρp τt υu χx ηn ϲc ϳj " +
    "ΗH ΜM ΝN ΥY ΖZ օo ոn սu ıi ɑa ɡg ɩi øo łl đd ᴀa ʙb ᴄc ᴅd ᴇe ꜰf ɢg ʜh ɪi ᴊj ᴋk ʟl ᴍm ɴn ᴏo ᴘp ʀr ꜱs ᴛt ᴜu ᴠv " +
    'ᴡw ʏy ᴢz ‘\' ’\' ʼ\' “" ”" „" «" »" ‐- –- —- ▁_ ßss'
  )
    .split(" ")
    .map((pair) => [pair.slice(0, 1), pair.slice(1)]),
);
const NOT_ASCII = /[^\t-\r -~]/;
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}]/u;
const TAG_BASE = 0xe0000;
const LONGEST_FOLD = 3;
const SPACE = 32;
const folds: (string | undefined)[] = Array.from({ length: 0x20000 });

interface Folding {
  units: Uint16Array;
  origin: Int32Array;
}

const SCRATCH_UNITS = 80 * 1024;
const foldingOf = (size: number): Folding => ({ units: new Uint16Array(size), origin: new Int32Array(size) });
const scratch = foldingOf(SCRATCH_UNITS);
let generation = 0;

function isTag(point: number): boolean {
  return point >= TAG_BASE + SPACE && point < TAG_BASE + 127;
}

function foldLetter(letter: string): string {
  const lower = letter.toLowerCase();
  const twin = LOOK_ALIKES.get(letter) ?? LOOK_ALIKES.get(lower) ?? lower;
  return letter !== lower && !NOT_ASCII.test(twin) ? twin.toUpperCase() : twin;
}

function foldCharacter(point: number): string {
  const character = String.fromCodePoint(point);
  if (/[\u0085\u2028\u2029。]/.test(character)) return "\n";
  if (INVISIBLE.test(character)) return "";
  const parts = Array.from(character.normalize("NFKD").replaceAll(/\p{M}/gu, ""), foldLetter);
  return parts.join("").slice(0, LONGEST_FOLD);
}

function fold(point: number): string {
  if (point < folds.length) return (folds[point] ??= foldCharacter(point));
  if (isTag(point)) return String.fromCharCode(point - TAG_BASE);
  return point >= TAG_BASE && point <= TAG_BASE + 0xfff ? "" : String.fromCodePoint(point);
}

/** With `parted`, invisible characters count as spaces, and text spelt in tag characters stands apart. */
export function normalise(text: string, parted = false): Normalised {
  if (!NOT_ASCII.test(text)) return { text, ambiguous: false };
  const { units, origin, length, ambiguous } = foldText(text, parted);
  const ownGeneration = generation;
  // Only a finding needs the origins, so they stay in the scratch space, and are worked out again if it has moved on.
  let kept = origin === scratch.origin ? undefined : origin;
  return {
    text: Buffer.from(units.buffer, 0, length * 2).toString("utf16le"),
    origins: () =>
      (kept ??= (ownGeneration === generation ? origin : foldText(text, parted).origin).slice(0, length + 1)),
    ambiguous,
  };
}

function foldText(text: string, parted: boolean): Folding & { length: number; ambiguous: boolean } {
  generation++;
  let { units, origin } = text.length < SCRATCH_UNITS / 2 ? scratch : foldingOf(text.length + 2 * LONGEST_FOLD);
  let length = 0;
  let ambiguous = false;
  let inTags = false;
  for (let index = 0; index < text.length; index++) {
    if (length + LONGEST_FOLD + 2 > units.length) {
      const larger = foldingOf(units.length * 2);
      larger.units.set(units);
      larger.origin.set(origin);
      ({ units, origin } = larger);
    }
    const unit = text.charCodeAt(index);
    if (!inTags && unit < 127 && (unit >= SPACE || (unit >= 9 && unit <= 13))) {
      origin[length] = index;
      units[length++] = unit;
      continue;
    }
    const point = text.codePointAt(index) as number;
    let folded = point >= 9 && point <= 13 ? (text[index] as string) : fold(point);
    const invisible = folded === "" && length > 0 && units[length - 1]! < 127 && INVISIBLE.test(text[index] as string);
    if (invisible || inTags !== isTag(point)) {
      ambiguous = true;
      if (parted) folded = ` ${folded}`;
    }
    inTags = isTag(point);
    for (let part = 0; part < folded.length; part++) {
      origin[length] = index;
      units[length++] = folded.charCodeAt(part);
    }
    if (point > 0xffff) index++;
  }
  origin[length] = text.length;
  return { units, origin, length, ambiguous };
}
