/** The least of the OpenAI API that the mocks must speak. */
export const TOPICS = ["vacation", "train"];

const HEAD = { id: "chatcmpl-1", created: 1, model: "m" };

function event(delta: object, reason: string | null): string {
  const choices = [{ index: 0, delta, finish_reason: reason }];
  return `data: ${JSON.stringify({ ...HEAD, object: "chat.completion.chunk", choices })}\n\n`;
}

export const textEvent = (content: string): string => event({ content }, null);
export const LAST_EVENTS = `${event({}, "stop")}data: [DONE]\n\n`;

export function completion(content: string): string {
  const choices = [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }];
  return JSON.stringify({ ...HEAD, object: "chat.completion", choices });
}

/** Texts on one topic are identical to this embedder, whichever tenant they belong to. */
export function embeddings(texts: string[]): string {
  const vectorOf = (text: string): number[] => TOPICS.map((topic) => (text.includes(topic) ? 1 : 0.01));
  return JSON.stringify({ data: texts.map((text, index) => ({ index, embedding: vectorOf(text) })) });
}
