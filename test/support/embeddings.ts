export const TOPICS = ["vacation", "train", "mascot", "payroll"];
export const DIMENSION = TOPICS.length + 1;

/** Counts each topic's mentions. A text that has none lies on an axis of its own. */
export function topicVector(text) {
  const counts = TOPICS.map((topic) => text.toLowerCase().split(topic).length - 1);
  return [...counts, counts.some(Boolean) ? 0 : 1];
}

/** A mock's handler for `/v1/embeddings`. It answers in reverse order, as the API allows. */
export function topicEmbeddings({ json }) {
  const encode = (values) =>
    json.encoding_format === "base64" ? Buffer.from(Float32Array.from(values).buffer).toString("base64") : values;
  return { data: json.input.map((text, index) => ({ index, embedding: encode(topicVector(text)) })).reverse() };
}

export const embeddingProvider = (mock, fields = {}) => ({
  type: "openai",
  base_url: `${mock.url}/v1`,
  allow_private_base_url: true,
  ...fields,
});
