/** A number in [0, 1). */
export type Random = () => number;

/** Load generators overwrite this with a serial number of the same length. */
export const SERIAL = "@SERIALNUMBER@";
export const MODEL = "gpt-4o-mini";
/** LiteLLM must be told each one, and chooses its code by the name. */
export const MODELS = {
  chat: MODEL,
  completions: "gpt-3.5-turbo-instruct",
  embeddings: "text-embedding-3-small",
  moderations: "omni-moderation-latest",
  speech: "tts-1",
  transcription: "whisper-1",
  images: "dall-e-3",
};

const ENGLISH = (
  "the of and to in is that for with as refund policy invoice customer shipping account order team report quarter " +
  "please explain summarise why when should would between before after warehouse contract delivery schedule budget"
).split(" ");
const OTHER_SCRIPTS = [
  ["größer", "déjà", "mañana", "résumé", "Straße"],
  ["заказ", "доставка", "почему", "отчёт"],
  ["注文", "配送状況", "请解释", "ありがとう"],
  ["الطلب", "شحن", "ऑर्डर", "🙂", "📦"],
];
const ESCAPED = ['"quoted"', "line\nbreak", "tab\tstop", "C:\\reports\\q3", '{"id":7}', "end.\n\n"];

export function seeded(seed: number): Random {
  let draws = 0;
  return () => Bun.hash.xxHash32(String(draws++), seed) / 2 ** 32;
}

export function pick<Item>(random: Random, items: readonly Item[]): Item {
  return items[Math.floor(random() * items.length)] as Item;
}

/** About `bytes` of UTF-8, with characters that JSON escapes. Half of all texts mix in another script. */
export function prose(random: Random, bytes: number): string {
  const script = random() < 0.5 ? ENGLISH : pick(random, OTHER_SCRIPTS);
  const words: string[] = [];
  for (let size = 0; size < bytes;) {
    const draw = random();
    const word = pick(random, draw < 0.03 ? ESCAPED : draw < 0.3 ? script : ENGLISH);
    words.push(word);
    size += Buffer.byteLength(word) + 1;
  }
  return words.join(" ");
}

/** Base64 of this length, standing in for an image or a sound. */
export function base64(random: Random, length: number): string {
  const block = Uint8Array.from({ length: 3000 }, () => random() * 256).toBase64();
  return block.repeat(Math.ceil(length / block.length));
}

export function question(content: string, fields: object = {}): object {
  return { model: MODEL, messages: [{ role: "user", content }], ...fields };
}

/** A chat request of about `bytes`, with `turns` messages of prose. One in four also holds a tool call. */
export function chatBody(random: Random, bytes: number, turns: number = 2): object {
  const usesTool = random() < 0.25;
  const share = Math.max(8, (bytes - (usesTool ? 500 : 50)) / turns - 35);
  const history: object[] = Array.from({ length: turns - 1 }, (_, turn) => ({
    role: turn === 0 ? "system" : turn % 2 ? "user" : "assistant",
    content: prose(random, share),
  }));
  const last = { role: "user", content: `${SERIAL} ${prose(random, share)}` };
  if (!usesTool) return { model: MODEL, messages: [...history, last] };

  const call = { name: "find_order", arguments: JSON.stringify({ query: prose(random, 20) }) };
  const parameters = { type: "object", properties: { query: { type: "string" } } };
  return {
    model: MODEL,
    messages: [
      ...history,
      { role: "assistant", content: null, tool_calls: [{ id: "call_1", type: "function", function: call }] },
      { role: "tool", tool_call_id: "call_1", content: prose(random, 30) },
      last,
    ],
    tools: [{ type: "function", function: { name: call.name, description: "Finds an order.", parameters } }],
  };
}
