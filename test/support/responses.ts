const part = (text) => ({ type: "output_text", text, annotations: [] });
const message = (content, status) => ({ type: "message", id: "msg_1", role: "assistant", status, content });
const call = (args) => ({ type: "function_call", id: "fc_1", call_id: "call_1", name: "send", arguments: args });

/** A whole answer of the Responses API, with a function call if there are `args`. */
export function responseOf(text, args = undefined) {
  const output = [message([part(text)], "completed"), ...(args ? [call(args)] : [])];
  const usage = { input_tokens: 3, output_tokens: 2, total_tokens: 5 };
  return { id: "resp_1", object: "response", model: "m", status: "completed", error: null, output, usage };
}

/** The same answer as a stream, with its text and arguments in these pieces. */
export function responseEvents(pieces, argumentPieces = []) {
  const [text, args] = [pieces.join(""), argumentPieces.join("")];
  const response = responseOf(text, args);
  const inText = { item_id: "msg_1", output_index: 0, content_index: 0 };
  const inCall = { item_id: "fc_1", output_index: 1 };
  const callEvents = [
    { type: "response.output_item.added", output_index: 1, item: call("") },
    ...argumentPieces.map((delta) => ({ type: "response.function_call_arguments.delta", ...inCall, delta })),
    { type: "response.function_call_arguments.done", ...inCall, arguments: args },
    { type: "response.output_item.done", output_index: 1, item: call(args) },
  ];
  return [
    { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
    { type: "response.output_item.added", output_index: 0, item: message([], "in_progress") },
    { type: "response.content_part.added", ...inText, part: part("") },
    ...pieces.map((delta) => ({ type: "response.output_text.delta", ...inText, delta })),
    { type: "response.output_text.done", ...inText, text },
    { type: "response.content_part.done", ...inText, part: part(text) },
    { type: "response.output_item.done", output_index: 0, item: response.output[0] },
    ...(args ? callEvents : []),
    { type: "response.completed", response },
  ].map((data, sequence_number) => `event: ${data.type}\ndata: ${JSON.stringify({ ...data, sequence_number })}\n\n`);
}
