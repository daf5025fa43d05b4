/** The English that the second test knows. A word on none of these lists is taken to matter. */

function words(list: string): string[] {
  return list.trim().split(/\s+/);
}

function groups(list: string): string[][] {
  return list.split(",").map(words);
}

/** Common in English and rare elsewhere. */
export const ENGLISH = new Set(
  words(`the is are be been does did how what which who why when where can could would should my your you it its this that
    to of for with from and or not have has there please if about`),
);

/** They ask for work on the wording itself, so every word counts. */
export const ABOUT_WORDING = new Set(
  words(`translate translation proofread grammar grammatical grammatically spell spelling spelled rewrite rephrase reword
    paraphrase punctuate punctuation capitalize capitalise repeat rhyme rhymes anagram palindrome syllables letters vowels
    synonym synonyms antonym antonyms pronounce say`),
);

/** Grammar and courtesy, which may come and go. */
export const FILLER = new Set(
  words(`a an the this that these those it its i me my we us our you your one's they them their there here is are am be
    been being was were do does did have has had having can could may might will would shall of for to in on at by with as
    from into onto upon within via through about and also then so such just really very please kindly hi hello hey thanks
    thank ok okay yes well actually exactly simply currently some any which whose what whether if but however therefore
    thus additionally furthermore moreover either both each`),
);

/** They say what part the next word plays. */
export const ROLES = groups("to into onto toward towards, from, than, by, for, with, of, in within inside at on");

export const NEGATIONS = new Set(
  words("not no never none nobody nothing nowhere neither nor without unable non except excluding unless"),
);

export const QUESTIONS = new Set(words("how why when where who whom what which"));
export const PAST = new Set(words("was were did had"));
export const FUTURE = new Set(words("will shall"));

/** By value. */
export const NUMBERS =
  words(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
  sixteen seventeen eighteen nineteen twenty`);

/** Each group is one meaning that both questions must have, or neither. */
export const DECISIVE = [
  ...words(`thirty forty fifty sixty seventy eighty ninety hundred thousand million billion trillion dozen half quarter
    twice double triple third fourth fifth sixth seventh eighth ninth tenth last plus minus times divided squared cubed
    percent second minute hour day week month year hourly daily weekly monthly today tomorrow yesterday tonight morning
    afternoon evening night weekend monday tuesday wednesday thursday friday saturday sunday january february march april
    june july august september october november december spring summer autumn winter north south east west gram kilogram
    ounce inch feet mile meter metre kilometer kilometre liter litre gallon celsius fahrenheit dollar euro pound yen
    english french german spanish italian portuguese dutch russian polish turkish arabic hindi chinese japanese korean
    thai red green blue yellow black white true false off`).map((word) => [word]),
  ...groups("he him his, she her hers, yearly annual annually, minimum min, maximum max"),
];

/** Pairs of sides. A question on one side alone never shares with one that has the other. */
export const OPPOSITES = `enable activate allow permit / disable deactivate block deny forbid prevent
  buy purchase bought / sell sold
  before prior earlier previous / after later next following
  open / close shut
  start begin resume / stop end finish pause cancel
  add insert append create / remove delete drop erase
  increase raise grow rise / decrease reduce lower shrink fall
  more most / less least fewer fewest
  above over / below under
  up / down
  in on / out
  left / right
  high higher highest top upper / low lower lowest bottom
  big bigger biggest large larger largest / small smaller smallest
  long longer longest / short shorter shortest
  fast faster fastest quick / slow slower slowest
  good better best / bad worse worst
  old older oldest / new newer newest young younger youngest
  hot warm / cold cool
  cheap cheaper cheapest / expensive
  easy / hard difficult
  safe / dangerous
  send sent / receive
  push / pull
  read load / write save
  show / hide
  accept approve / reject decline refuse
  win won / lose lost
  deposit / withdraw withdrawal
  credit / debit
  lend / borrow
  arrive arrival / depart departure leave
  join merge / split leave
  public / private
  local / remote
  physical / virtual
  automatic automatically / manual manually
  optional / required mandatory
  same similar / different
  always / sometimes
  all every / only
  positive / negative
  advantage pros benefit / cons drawback
  succeed success pass / fail failure
  love like / hate
  man men male boy father husband / woman women female girl mother wife
  adult parent / child children
  and / or`
  .split("\n")
  .map((line) => line.split("/").map(words));

/** What makes an opposite of a word, or with another of these, of a root: "unlock", "import" and "export". */
export const PREFIX = /^(?:un|non|dis|de|anti|mis|in|im|il|ir|ex|en|up|down|over|under|pre|post|sub|super|out|a|re)/;

/** Each group is one meaning. */
export const SYNONYMS = groups(`use utilize utilise utilization usage employ, get got obtain retrieve acquire fetch,
  provide give offer furnish supply, create make build construct generate produce, change modify alter edit adjust,
  delete remove erase, buy purchase, start begin commence, choose select pick, show display, need require necessary must,
  help assist assistance aid, fix repair solve resolve, find locate, allow permit let, contain include hold comprise,
  big large huge, small little tiny, quick quickly fast rapid rapidly, cost price, fee charge, error mistake,
  information info details, guide tutorial instructions directions guidance, determine decide, run execute,
  convert transform, check verify confirm, save store, various different distinct diverse, specific particular certain,
  several multiple numerous, calculate compute, try attempt, picture photo image, movie film, car automobile, kid child,
  app application, docs documentation, parameter argument, folder directory, main primary, purpose aim goal,
  type kind sort, whole entire, additional extra, forgot forgotten forget, often frequently, summarize summarise,
  specify indicate designate, handle process, usual usually typical typically normally`);

/** Words that frame a question and name no topic. */
export const FRAMING = words(`tell know wonder want wish like able possible way order explain describe go use help
  serve designed meant intended mean available capable`);
