/** The English that the second test knows. A word on none of these lists is taken to matter. */

function words(list: string): string[] {
  return list.trim().split(/\s+/);
}

function groups(list: string): string[][] {
  return list.split(",").map(words);
}

function byFirst(list: string): Map<string, string> {
  return new Map(groups(list).flatMap((group) => group.map((word) => [word, group[0]!])));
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
  words(`a an the this that these those it its i me my we us our you your they them their there here is are am be been
    being do does have has having can could may might would of for to in on at with as into onto upon within via through
    about and also then so such just really very please kindly hi hello hey thanks ok okay yes actually simply some any
    which what whether but however therefore thus additionally furthermore moreover either exactly`),
);

/** Ways to wrap a question, each with what it comes to. */
export const FRAMES: [RegExp, string][] = [
  [/\b(?:can|could|would|will) you(?: please)?(?: tell me| help me)?\b|\btell me\b|\bthank you\b/gi, ""],
  [
    /\bi (?:(?:am|was) wondering|wonder|(?:(?:would )?like|want|need) to know)\b|\bdo you know\b|\bin order(?= to\b)/gi,
    "",
  ],
  [
    /\bhow (?:do|does|can|should|would) (?:you|one|i)(?: go about)?\b|\bwhat(?: is| are)? the (?:way|steps) to\b/gi,
    "how can I",
  ],
  [/\bis (?:it possible|there (?:a|any) way) to\b|\bam i able to\b/gi, "can I"],
  [/^no,(?=.*\b(?:no|not)\b)/gi, ""],
  [/\bi (?:would )?like to\b/gi, "I want to"],
];

/** They say what part the next word plays. */
export const ROLES = byFirst("to into onto toward towards, from, by, for, with, of, about, as, in within inside at on");

export const NEGATIONS = new Set(
  words("not no never none nobody nothing nowhere neither nor without unable non except excluding unless"),
);

/** The word that opens a question, by the kind of answer it asks for. */
export const OPENINGS = byFirst(
  "how, why, when, where, who whom, whose, what which, can could may, should, do does is are",
);
export const PERSONS = byFirst("i me my we us our, you your");
export const PAST = new Set(words("was were did had"));

/** By value. */
export const NUMBERS =
  words(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
  sixteen seventeen eighteen nineteen twenty`);

/** Each group is one meaning that both questions must have, or neither. */
export const DECISIVE = [
  ...words(`thirty forty fifty sixty seventy eighty ninety hundred thousand million billion trillion dozen half quarter
    twice double triple third fourth fifth sixth seventh eighth ninth tenth last plus minus squared cubed
    percent second minute hour day week month year hourly daily weekly monthly today tomorrow yesterday tonight morning
    afternoon evening night weekend monday tuesday wednesday thursday friday saturday sunday january february march april
    june july august september october november december spring summer autumn winter north south east west gram kilogram
    ounce inch feet mile meter metre kilometer kilometre liter litre gallon celsius fahrenheit dollar euro pound yen
    english french german spanish italian portuguese dutch russian polish turkish arabic hindi chinese japanese korean
    thai red green blue yellow black white true false`).map((word) => [word]),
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
  inside / outside
  on / off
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
  read / write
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
  all every / only some
  positive / negative
  advantage pros benefit / cons drawback
  succeed success pass / fail failure
  love like / hate
  man men male boy father husband / woman women female girl mother wife
  adult parent / child children
  and both / or`
  .split("\n")
  .map((line) => line.split("/").map(words));

/** Words that differ only in these are opposites: "lock" and "unlock", "import" and "export". */
export const PREFIX = /^(?:un|non|dis|de|anti|mis|in|im|il|ir|ex|en|up|down|over|under|pre|post|sub|super|out)/;

/** Endings that ordinary words have and names seldom do. */
export const SUFFIX = /..(?:ing|ed|ion|i[sz]e|ly|ity|ment|[ai]ble|ive|ous|ate|ful|[ae]nce|ness)s?$/;

/** Each group is one meaning. */
export const SYNONYMS = groups(`use utilize utilise utilization usage employ, get got obtain retrieve acquire fetch,
  provide give offer furnish supply, create make build construct generate produce, change modify alter edit adjust,
  delete remove erase, buy purchase, start begin commence, choose select pick, show display, need require necessary,
  help assist assistance aid, fix repair solve resolve, find locate, allow permit let, contain include comprise,
  big large huge, small little tiny, quick quickly fast rapid rapidly, cost price, fee charge, error mistake,
  information info details, guide tutorial instructions directions guidance, determine decide, run execute,
  convert transform, check verify confirm, different distinct, specific particular certain,
  several multiple numerous, calculate compute, try attempt, picture photo image, movie film, car automobile, child kid,
  docs documentation, parameter argument, folder directory, main primary, purpose aim goal,
  type kind sort, whole entire, additional extra, forgot forgotten forget, often frequently, summarize summarise,
  specify indicate designate, handle process, usual usually typical typically normally`);

/** Abstract words that rewording brings and takes away. None of them is a name typed in lower case. */
export const GENERAL =
  words(`provide get create change allow contain need find show run determine convert check save store
  specify handle choose start information guide purpose type various specific several main whole additional usual
  parameter calculate try quick access accept achieve act actual add address advantage advice all along already alternative
  amount another apply applicable appropriate approach assign associate assume base basic basis become begin benefit
  beneficial bring call carry case collection combine come common compatible complete compose comprehensive concern
  consider consist content control correct correspond cover data define depend derive desire detail discuss done easy
  easily effect efficient element enable ensure entail especially essential example exist explore facilitate feature
  feasible follow form format function functionality fundamental gain general given implement incorporate individual input
  inside instance instead introduction involve issue item itself keep knowledge known lead learn load location look made
  manage manipulate manner many matter mention method more much namely number one option other out output own part pass
  perform place potential prepare present problem proper put range rather recommend refer regard relate relevant represent
  resource result return same section see seek set setting share simple single state step structure suggest suitable
  support sure take taken technique thing together tool understand up user value variety view work yield
  how when where while who whose over use tell know want able possible way describe go help serve design
  intend mean available capable by from if each both will should currently ability accomplish according account accurate activity adapt adhere afterwards
  against allocate among analyze answer appear area around arrange ask aspect assess attain attribute background
  between boost broad built capability capture category cause characteristic choice circumstance class classify clear
  click collaborate comparable compare component concept condition conduct configure connect consequence constitute consult
  consume context continue contribute convenient course crucial current custom customize deal default deliver demonstrate
  denote description desirable develop direct discover divide division document during effective eliminate embody enhance
  encounter encourage ensure enter environment equip establish etc evaluate even event examine exchange expect experience
  explain express extend extract fact factor field fit focus foundation framework full further given grant group guideline
  happen identify illustrate immediately importance important improve initial initiate insight inspect integrate intent
  interact interest interpret item job label layout level library limit link list maintain material means measure might
  mode name nature necessity note notice objective observe occur once operate opportunity organize outcome overview page
  people period person piece platform point portion position practice precise prefer procedure product program project
  promote property prove quality quantity question query reach read ready real reason receive record reflect remain
  replace report request respective respond response retain reveal review role sample scenario search segment sense
  sequence series service shape significant signify situation size skill source standard stand still strategy
  straightforward subject submit subsequent substitute supplement system task teach technical term than think though
  although because since throughout topic total transfer treat turn unique update upload useful valid variation version
  visit whenever whereas wide wish write written beside besides respect like else everything something anything
  someone anyone everyone held hold kept shown chosen seen found gave led`);

export const ARTICLES = new Set(words("a an the my your our their its this that"));
