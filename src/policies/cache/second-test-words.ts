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
  [/\bha(?:ve|s) to\b/gi, "need to"],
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

/** Two words, of which the second is decisive only after the first: "in May", "how long", "who owned". */
export const DECISIVE_PHRASE =
  /^(?:(?:in|of|until|since) may|the us|how (?:much|many|long|often|far|old)|(?:who|what) \w+ed|(?:turn|switch|log|sign|check|opt) (?:on|in|off|out|up))$/i;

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

/** Abstract words that rewording brings and takes away. They count in a question that was not reworded. */
export const GENERAL = words(`
  ability able accept access accomplish according account accurate achieve acquire across act activity actual adapt
  add additional address adhere adopt advantage advice afterwards against aim alert all allocate allow along already
  alternative although always amend among amount analyze another answer anyone anything appear applicable apply
  approach appropriate area arise around arrange ask aspect assemble assess assign associate assume attach attain
  attribute available aware background base basic basis because become begin beginner begun beneficial benefit beside
  besides between boost both brief bring broad brought built by calculate call came capability capable capture carry
  case category cause change characteristic check chief choice choose chosen circumstance class classify clear click
  collaborate collection combine come common comparable compare compatible compile complete component compose
  comprehend comprehensive concept concern condition conduct configure connect consequence consider consist
  constitute consult consume contain content context continue contribute control convenient convert convey core
  correct correspond course cover create creation crucial current currently custom customize data deal deduce default
  define deliver demonstrate denote depend depict deploy derive describe description design desirable desire detail
  detect determine develop different direct discover discuss divide division document done draw during each easily
  easy effect effective efficient element eliminate else elsewhere embody emit enable encounter encourage enhance
  ensure entail enter environment equal equip equivalent especially essential establish etc evaluate even event
  everyone everything exact examine example exchange exist expect experience explain explore expose express extend
  extract facilitate fact factor faster feasible feature feed few field find fit focus follow form format found
  foundation framework fresh from full function functionality fundamental further gain gather gave general get given
  go grant grasp group guide guideline hand handle handy happen held help highly hold how ideal identical identify if
  illustrate immediately implement importance important improve incorporate individual infer inform information
  initial initiate input inside insight inspect instance instead integrate intend intent interact interest interpret
  introduction invoke involve issue item iterate itself job join keep kept key know knowledge known label launch
  layout lead learn led level library like limit link list load location look lot made main maintain major manage
  manipulate manner many material matter mean means measure mention merge method might mix mode more much must name
  namely nature necessity need new note notice notify number objective observe occur often once one operate
  opportunity option order organize other ought out outcome output over overview own page pair parameter part pass
  people per perform period person piece place plain platform plenty point portion position possible potential
  practice precise prefer prepare present preserve prior problem procedure product program project promote proper
  property prove provide purpose put quality quantity query question quick quicker range rather reach read ready real
  reason receive recommend record refer reflect regard relate relevant rely remain replace report represent request
  resource respect respective respond response result retain return reveal review revise role run said same sample
  save scan scenario search section see seek seen segment sense sequence series serve service set setting several
  shall shape share should show shown significant signify simple since single situation size skill someone something
  somewhere source span specific specify stand standard start state step still store straightforward strategy
  structure subject submit subsequent substitute suggest suitable supplement support sure switch system tackle tailor
  take taken task taught teach technical technique tell term text textual than thereby thing think thorough though
  throughout time together told tool topic total toward transfer traverse treat trigger try turn type understand
  unique up update upload upon use useful user usual valid value variation variety various version view visit vital
  want way went when whenever where whereas while who whole whose wide will wish work write written yet yield`);

export const ARTICLES = new Set(words("a an the my your our their its this that"));
