import { base64, MODELS, prose, type Random, seeded, SERIAL } from "../inputs.ts";
import type { LoadRow } from "../scenario.ts";

const BOUNDARY = "sluice-bench-boundary";
const ANSWER = "Refunds take five working days.";
const MEDIA = base64(seeded(1), 100_000);
const USAGE = { prompt_tokens: 250, completion_tokens: 7, total_tokens: 257 };

const text = (random: Random): string => `${SERIAL} ${prose(random, 950)}`;

function row(name: string, path: string, what: string, body: LoadRow["body"], answer: object | string): LoadRow {
  const [bytes, type] =
    typeof answer === "string" ? [answer, "audio/mpeg"] : [JSON.stringify(answer), "application/json"];
  return {
    name: `endpoint-${name}`,
    description: `no guardrail, ${what}`,
    path,
    body,
    mockRoutes: { [path]: () => new Response(bytes, { headers: { "content-type": type } }) },
    peers: ["portkey", "litellm"],
    rate: 100,
  };
}

function transcriptionForm(random: Random): string {
  const parts = [
    `name="model"\r\n\r\n${MODELS.transcription}`,
    `name="prompt"\r\n\r\n${text(random)}`,
    `name="file"; filename="call.mp3"\r\nContent-Type: audio/mpeg\r\n\r\n${MEDIA}`,
  ];
  return `${parts.map((part) => `--${BOUNDARY}\r\nContent-Disposition: form-data; ${part}\r\n`).join("")}--${BOUNDARY}--\r\n`;
}

export default [
  row("completions", "/v1/completions", "1 kB", (random) => ({ model: MODELS.completions, prompt: text(random) }), {
    id: "cmpl-1",
    object: "text_completion",
    created: 1,
    model: MODELS.completions,
    choices: [{ index: 0, text: ANSWER, logprobs: null, finish_reason: "stop" }],
    usage: USAGE,
  }),
  row("responses", "/v1/responses", "1 kB", (random) => ({ model: MODELS.chat, input: text(random) }), {
    id: "resp_1",
    object: "response",
    created_at: 1,
    status: "completed",
    model: MODELS.chat,
    output: [
      {
        id: "msg_1",
        type: "message",
        role: "assistant",
        status: "completed",
        content: [{ type: "output_text", text: ANSWER, annotations: [] }],
      },
    ],
    usage: { input_tokens: 250, output_tokens: 7, total_tokens: 257 },
  }),
  row(
    "embeddings",
    "/v1/embeddings",
    "1 kB in, 1,536 numbers out",
    (random) => ({ model: MODELS.embeddings, input: text(random), encoding_format: "float" }),
    {
      object: "list",
      model: MODELS.embeddings,
      data: [
        {
          object: "embedding",
          index: 0,
          embedding: Array.from({ length: 1536 }, (_, at) => Number(Math.sin(at).toFixed(9))),
        },
      ],
      usage: { prompt_tokens: 250, total_tokens: 250 },
    },
  ),
  row("moderations", "/v1/moderations", "1 kB", (random) => ({ model: MODELS.moderations, input: text(random) }), {
    id: "modr-1",
    model: MODELS.moderations,
    results: [
      {
        flagged: false,
        categories: { hate: false },
        category_scores: { hate: 0.01 },
        category_applied_input_types: { hate: ["text"] },
      },
    ],
  }),
  row(
    "speech",
    "/v1/audio/speech",
    "1 kB in, 100 kB out",
    (random) => ({ model: MODELS.speech, voice: "alloy", input: text(random) }),
    MEDIA,
  ),
  {
    ...row("transcription", "/v1/audio/transcriptions", "a multipart form of 100 kB", transcriptionForm, {
      text: ANSWER,
    }),
    headers: { "content-type": `multipart/form-data; boundary=${BOUNDARY}` },
  },
  row(
    "images",
    "/v1/images/generations",
    "1 kB in, 100 kB out",
    (random) => ({ model: MODELS.images, prompt: text(random) }),
    { created: 1, data: [{ b64_json: MEDIA }] },
  ),
] satisfies LoadRow[];
