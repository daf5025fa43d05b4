/** Text as a model would read it: no disguises, accents or invisible characters. Case is kept. */
export interface Normalised {
  text: string;
  /** Where each character stood in the original, and one more for its end. Absent when nothing moved. */
  origin?: Int32Array;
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
  let units = new Uint16Array(text.length + 2 * LONGEST_FOLD);
  let origin = new Int32Array(units.length);
  let length = 0;
  let ambiguous = false;
  let inTags = false;
  for (let index = 0; index < text.length; index++) {
    if (length + LONGEST_FOLD + 2 > units.length) {
      units = new Uint16Array(units.buffer.transfer(units.byteLength * 2));
      origin = new Int32Array(origin.buffer.transfer(origin.byteLength * 2));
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
  return { text: Buffer.from(units.buffer, 0, length * 2).toString("utf16le"), origin, ambiguous };
}
