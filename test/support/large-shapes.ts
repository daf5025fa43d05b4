/** Bodies that cost the most for their size. Each takes the count of its repeated piece. */
const list = (count, item) => Array.from({ length: count }, (_, at) => item(at)).join(",");
const words = (count, word) => JSON.stringify(Array.from({ length: count }, (_, at) => word(at)).join(" "));
const address = (at) => `u${at}@example.com`;
const said = (content) => `"messages":[{"role":"user","content":${content}}]`;
const choice = (content) => `{"message":{"role":"assistant","content":${content}}}`;

export const REQUESTS = {
  prose: (count) => said(words(count, () => "The ferry sails at ten.")),
  messages: (count) => `"messages":[${list(count, (at) => `{"role":"user","content":"w${at}"}`)}]`,
  parts: (count) => said(`[${list(count, (at) => `{"type":"text","text":"w${at}"}`)}]`),
  tools: (count) => `${said('"hi"')},"tools":[${list(count, (at) => `"t${at}"`)}]`,
  keys: (count) => `${said('"hi"')},"extra":{${list(count, (at) => `"k${at}":"v${at}"`)}}`,
  addresses: (count) => said(words(count, address)),
  phones: (count) => said(words(count, (at) => `call +1 415 ${2_000_000 + at},`)),
  escapes: (count) => `"messages":[{"role":"tool","content":${JSON.stringify(`["${"\\n".repeat(count)}"]`)}}]`,
  nesting: (count) => `"messages":[{"role":"tool","content":"[${list(count, () => "{}")}]"}]`,
};

export const ANSWERS = {
  prose: (count) => choice(words(count, () => "The ferry sails at ten.")),
  choices: (count) => list(count, (at) => choice(`"w${at}"`)),
  parts: (count) => choice(`[${list(count, (at) => `"w${at}"`)}]`),
  addresses: (count) => choice(words(count, address)),
  empties: (count) => list(count, () => "{}"),
};

export const requestOf = (shape, count) => `{"model":"m",${REQUESTS[shape](count)}}`;
export const answerOf = (shape, count) => `{"choices":[${ANSWERS[shape](count)}]}`;

/** The three protections, masking, and a vendor that takes its text in pieces. */
export const guardedAction = (mock) => ({
  policies: [
    { type: "prompt_protection" },
    { type: "context_integrity" },
    { type: "data_loss_protection", action: "mask" },
  ],
  guardrails: { external: [mock.webhook({ mode: "during_call", max_input_chars: 10_000, timeout_ms: 30_000 })] },
});
