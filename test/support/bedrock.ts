import { createHash, createHmac } from "node:crypto";
import { crc32 } from "node:zlib";

export const MODEL = "anthropic.claude-3-5-sonnet-20240620-v1:0";
export const AWS_KEYS = { access_key_id: "AKIDFORTESTS", secret_access_key: "secret-for-tests" };
export const USAGE = { inputTokens: 7, outputTokens: 4, totalTokens: 11 };

export const conversePath = (model = MODEL) => `/model/${encodeURIComponent(model)}/converse`;
export const streamPath = (model = MODEL) => `${conversePath(model)}-stream`;

export const bedrockProvider = (mock: { url: string }, fields: Record<string, unknown> = {}) => ({
  name: "bedrock",
  provider_type: "bedrock",
  base_url: mock.url,
  allow_private_base_url: true,
  ...(!fields.api_key && { aws_sigv4: { region: "eu-west-1", credentials: { source: "static", ...AWS_KEYS } } }),
  ...fields,
});

export const converse = (content: string | object[], stopReason = "end_turn", fields = {}) => ({
  output: { message: { role: "assistant", content: typeof content === "string" ? [{ text: content }] : content } },
  stopReason,
  usage: USAGE,
  ...fields,
});

export const awsError = (status: number, type: string, message: string) =>
  Response.json({ message }, { status, headers: { "x-amzn-errortype": `${type}:http://internal.example.com/` } });

function uint32(value: number) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** One frame of `application/vnd.amazon.eventstream`, built without the SDK. */
export function frame(type: string, payload: object, kind = "event") {
  const fields = { ":message-type": kind, [`:${kind}-type`]: type, ":content-type": "application/json" };
  const headers = Buffer.concat(
    Object.entries(fields).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const body = Buffer.from(JSON.stringify(payload));
  const prelude = Buffer.concat([uint32(16 + headers.length + body.length), uint32(headers.length)]);
  const message = Buffer.concat([prelude, uint32(crc32(prelude)), headers, body]);
  return Buffer.concat([message, uint32(crc32(message))]);
}

export const textFrames = (pieces: string[], stopReason = "end_turn", metadata = {}) => [
  frame("messageStart", { role: "assistant" }),
  ...pieces.map((text) => frame("contentBlockDelta", { contentBlockIndex: 0, delta: { text } })),
  frame("contentBlockStop", { contentBlockIndex: 0 }),
  frame("messageStop", { stopReason }),
  frame("metadata", { usage: USAGE, ...metadata }),
];

/** The frames, written `size` bytes at a time. With `ending`, the response stays open until that settles. */
export function eventStream(frames: Buffer[], size = Infinity, ending?: Promise<unknown>) {
  const bytes = Buffer.concat(frames);
  async function* body() {
    for (let start = 0; start < bytes.length; start += size) {
      yield bytes.subarray(start, start + size);
      await Bun.sleep(1);
    }
    await ending;
  }
  return new Response(body(), { headers: { "content-type": "application/vnd.amazon.eventstream" } });
}

type RecordedCall = { method: string; path: string; headers: Record<string, string>; bytes: Uint8Array };

/** The signature that AWS would work out for a call that the mock recorded, from the SigV4 rules alone. */
export function expectedSignature({ method, path, headers, bytes }: RecordedCall, secret: string) {
  const sha256 = (data: string | Uint8Array) => createHash("sha256").update(data).digest("hex");
  const hmac = (key: Buffer, data: string): Buffer => createHmac("sha256", key).update(data).digest();
  const [, scope = "", signed = ""] =
    /Credential=[^/]+\/([^,]+), SignedHeaders=([^,]+)/.exec(headers.authorization ?? "") ?? [];
  const lines = signed.split(";").map((name) => `${name}:${headers[name]}\n`);
  const twiceEncoded = path.split("/").map(encodeURIComponent).join("/");
  const canonical = [method, twiceEncoded, "", lines.join(""), signed, sha256(bytes)].join("\n");
  const key = scope.split("/").reduce(hmac, Buffer.from(`AWS4${secret}`));
  return hmac(key, ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(canonical)].join("\n")).toString("hex");
}
