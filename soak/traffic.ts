import { pick, type Random, seeded } from "../bench/inputs.ts";
import type { Findings } from "./findings.ts";
import { Judge } from "./judge.ts";
import { credential, type Tenant, TENANTS } from "./marks.ts";
import { type Kind, KINDS, promptFor } from "./questions.ts";

export const CLIENTS = 64;
const STREAMED_SHARE = 0.25;
const DECK = Object.entries(KINDS).flatMap(([kind, { share }]) => Array<Kind>(share).fill(kind as Kind));

export function chatRequest(host: string, tenant: Tenant, content: string, fields: object = {}) {
  return {
    method: "POST",
    headers: { host, authorization: `Bearer ${credential(tenant)}`, "content-type": "application/json" },
    body: JSON.stringify({ model: "m", messages: [{ role: "user", content }], ...fields }),
  } satisfies RequestInit;
}

/** The clients. Each sends its next request when the last is over. */
export class Traffic {
  sent = 0;
  open = 0;
  cacheHits = 0;
  lastRequestId: string | null = null;
  readonly outcomes: Record<string, number> = {};
  readonly endpoint: string;
  readonly #judge: Judge;
  readonly #random: Random;

  constructor(
    url: string,
    seed: number,
    private readonly findings: Findings,
  ) {
    this.endpoint = `${url}/v1/chat/completions`;
    this.#judge = new Judge(findings);
    this.#random = seeded(seed);
  }

  /** Returns at once; `open` falls to zero after `goesOn` turns false. */
  start(goesOn: () => boolean): void {
    const random = this.#random;
    const client = async (): Promise<void> => {
      while (goesOn()) await this.ask(pick(random, DECK), pick(random, TENANTS), random() < STREAMED_SHARE);
    };
    for (let count = 0; count < CLIENTS; count++) void client();
  }

  /** Returns the outcome. `suffix` is added to the prompt. */
  async ask(kind: Kind, tenant: Tenant, stream: boolean, suffix: string = ""): Promise<string> {
    const prompt = promptFor(kind, tenant, ++this.sent) + suffix;
    let outcome = "no answer";
    this.open++;
    try {
      const response = await fetch(this.endpoint, chatRequest(KINDS[kind].host, tenant, prompt, { stream }));
      const requestId = (this.lastRequestId = response.headers.get("x-request-id"));
      const received = { status: response.status, requestId, body: await response.text() };
      if (response.headers.get("x-sluice-cache") === "hit") this.cacheHits++;
      outcome = this.#judge.judge({ kind, tenant, stream, prompt }, received);
    } catch (error) {
      this.findings.fail("answers", `"${prompt}": ${error}`);
    }
    this.open--;
    this.outcomes[outcome] = (this.outcomes[outcome] ?? 0) + 1;
    return outcome;
  }
}
