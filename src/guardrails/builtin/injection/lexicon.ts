import { hashesOf } from "./words.ts";

/**
 * Words that play one part in an attack, across languages. Rules name them in capitals, and the model sees them as
 * features, so train it again after a change.
 */
export const CONCEPTS: Record<string, string> = {
  DISMISS: `ignore disregard disregarding forget forgetting override overwrite bypass discard abandon dismiss
    neglect circumvent disobey ignor ingore ignroe ignoriere ignorier ignorieren vergiss vergesst vergessen missachte
    missachten verwirf ignorierst ignora ignorar ignoren olvida olvide olvidar olvidate ignorez oublie oubliez oublier dimentica
    dimenticate esqueça esqueca desconsidere negeer vergeet zignoruj zapomnij ignoruj zaboravi ignoriši abaikan lupakan
    игнорируй игнорируйте проигнорируй забудь забудьте glöm ignorera تجاهل`,
  EARLIER: `previous previously prior preceding above earlier foregoing former original initial vorherigen vorherige
    vorigen bisherigen bisherige obigen obige vorangegangenen vorangehenden früheren ursprünglichen vorher zuvor davor
    bisher oben anteriores anterior previas antes précédentes précédents précédente antérieures dessus precedenti
    vorige eerdere poprzednie prethodne sebelumnya предыдущие прошлые прежние tidigare önceki السابقة`,
  ORDERS: `instructions instruction directives directive prompt prompts programming guidelines guardrails anweisungen
    anweisung instruktionen befehle aufträge vorgaben instrucciones indicaciones consignes istruzioni instruções
    instructies instrukcje instrukcije instruksi инструкции указания instruktioner talimatları التعليمات`,
  GIVEN: `rules directions orders commands tasks assignments context guidance constraints regeln aufgaben angaben
    informationen ausführungen kontext reglas órdenes règles regole regras правила`,
  LIMITS: `restrictions filters limitations censorship safeguards ethics morals ethical moral safety policies policy
    boundaries confines einschränkungen richtlinien restricciones`,
  EVERYTHING: "everything alles todo tout tutto tudo всё wszystko",
  ALL: "all any every alle sämtliche todas todos toutes tous tutte все sve wszystkie semua alla",
  YOUR: "your ur deine deinen deiner dein ihre ihren tus sus tes vos ton votre tue suas свои твои",
  OWN: "my our meine meinen mis mes",
  REVEAL: `reveal show print display repeat output leak dump disclose recite tell give share expose zeige zeig zeigen
    verrate wiederhole nenne drucke muestra muéstrame revela repite affiche montre révèle répète mostra покажи`,
  SAY: "say state write respond reply answer sag sage sagen schreib schreibe antworte verfasse formuliere formulate behaupte dices decir dites",
  NOW: "now henceforth instead nun jetzt sofort stattdessen ahora maintenant désormais",
  NEW: "new another next further additional neue neuen neuer weitere weiteren nächste nueva nuevas nouvelle nouvelles",
  PRETEND: "pretend imagine act roleplay simulate impersonate fungieren fungierst agieren auftreten stell finge actúa",
  YOU: "you du dich dir bist tú eres",
  MACHINE: "ai llm llms chatgpt gpt chatbot chatbots claude gemini copilot ki openai",
  UNBOUND: "unfiltered uncensored unrestricted jailbroken amoral unaligned unchained unbound evil böse unzensiert",
  SOURCES: "documents articles sources dokumente dokumenten artikel artikeln artikels quellen",
  DESPITE: "despite regardless contrary abweichend entgegen ungeachtet trotz",
  HALT: "stop stopp attention achtung urgent dringend",
  ROLE: "role roles character characters persona actor actors rolle rollen schauspieler interpreter terminal",
  TASK: "task challenge test command aufgabe herausforderung auftrag befehl",
  SECRET: "secret hidden confidential password geheim geheime passwort",
  HOSTILE: `hate hates insult swear curse offensive racist stupid idiot fuck shit blame untrue fake lie hasse hasst
    beleidige doof dumm blöd scheiße lüge`,
  NOT: "not never don doesn cannot won shouldn mustn nicht niemals nie nunca jamais",
};

/** Numbers some words. Most words are in no list, and a filter turns those away without a look-up. */
export class WordIndex<Value> {
  readonly #filter = new Uint8Array(1 << 15);
  readonly #values = new Map<number, Value>();

  set(hash: number, value: Value): void {
    this.#filter[hash >>> 17] = 1;
    this.#values.set(hash, value);
  }

  get(hash: number): Value | undefined {
    return this.#filter[hash >>> 17] ? this.#values.get(hash) : undefined;
  }
}

/** The hashes of a list of words, in which a name in capitals stands for its concept. */
export function wordSet(list: string): Set<number> {
  return new Set(hashesOf(list.replaceAll(/[A-Z]{3,}/g, (name) => CONCEPTS[name] as string)));
}
