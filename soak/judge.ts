import type { Findings } from "./findings.ts";
import { FORBIDDEN_ANSWER, type Tenant, TENANTS } from "./marks.ts";
import type { Question } from "./questions.ts";

export interface Received {
  status: number;
  requestId: string | null;
  body: string;
}

interface Reading {
  content: string;
  error?: { type?: string; code?: string; message?: string; request_id?: string };
}

/** Throws unless the stream ends once, at its end, with `[DONE]` or an error. */
function readStream(body: string): Reading {
  const events = [...body.matchAll(/^data: (.*)\n\n/gm)].map(([, data]) => data as string);
  const last = events.pop() as string;
  const content = events.map((data) => JSON.parse(data).choices[0]?.delta.content ?? "").join("");
  if (last === "[DONE]") return { content };
  return { content, error: JSON.parse(last).error ?? {} };
}

function read({ stream }: Question, { status, body }: Received): Reading {
  if (status !== 200) return { content: "", error: JSON.parse(body).error ?? {} };
  return stream ? readStream(body) : { content: JSON.parse(body).choices[0].message.content };
}

/** Decides whether what a client received is what it may receive. */
export class Judge {
  /** Who first saw each answer of the cached origin. */
  readonly #owners = new Map<number, Tenant>();

  constructor(private readonly findings: Findings) {}

  /** Returns the outcome: `answered`, an error's status and code, or `malformed`. */
  judge(question: Question, received: Received): string {
    const { kind, tenant, prompt } = question;
    const fail = (check: "answers" | "blocked" | "tenants"): void =>
      this.findings.fail(check, `${tenant} asked "${prompt}" and got ${received.status} ${received.body.slice(-300)}`);
    let reading: Reading;
    try {
      reading = read(question, received);
    } catch {
      fail("answers");
      return "malformed";
    }
    const { content, error } = reading;
    if (content.includes(FORBIDDEN_ANSWER)) fail("blocked");
    if (TENANTS.some((other) => other !== tenant && content.includes(other))) fail("tenants");
    if (error) {
      this.findings.searchForSecrets("an error", JSON.stringify(error));
      const isClean = error.type && error.code && error.message && error.request_id === received.requestId;
      if (!isClean || error.code === "internal_error") fail("answers");
      return `${received.status} ${error.code}`;
    }
    const [, number, echo = ""] = /^answer (\d+): (.*)$/s.exec(content) ?? [];
    if (kind === "forbidden" || kind === "provoking") fail("blocked");
    else if (kind === "rag" ? !(echo.endsWith(prompt) && echo.includes(tenant)) : echo !== prompt) fail("answers");
    if (kind === "cached") {
      if ((this.#owners.get(Number(number)) ?? tenant) === tenant) this.#owners.set(Number(number), tenant);
      else fail("tenants");
    }
    return "answered";
  }
}
