import { beforeAll, describe, expect, test } from "bun:test";
import { bedrockRuntimeUrl } from "../src/aws/config.ts";
import {
  AWS_KEYS,
  awsError,
  bedrockProvider,
  converse,
  conversePath,
  eventStream,
  expectedSignature,
  frame,
  MODEL,
  streamPath,
  textFrames,
} from "./support/bedrock.ts";
import { until } from "./support/gateway.ts";
import { askStream, never, refusal, streamedText, useGateway } from "./support/suite.ts";

// STS is a path of the mock, whose port is known only once the harness has made it.
const env = {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_PROFILE: "",
  AWS_ACCESS_KEY_ID: "AKIDFROMENV",
  AWS_SECRET_ACCESS_KEY: "secret-from-env",
  AWS_BEARER_TOKEN_BEDROCK: "token-from-env",
};
const { mock, gateway, route } = useGateway({}, { env });
env.AWS_ENDPOINT_URL_STS = `${mock.url}/sts/`;

const deploy = (fields = {}, action = {}) => route({ providers: [bedrockProvider(mock, fields)], ...action });
const ask = (fields = {}) => gateway.chat("hello", { model: MODEL, ...fields });
const create = (fields) => gateway.client().chat.completions.create({ model: MODEL, ...fields });
const hello = [{ role: "user", content: "hello" }];
const weather = { type: "function", function: { name: "weather", parameters: { type: "object" } } };
const call = (id, json) => ({ id, type: "function", function: { name: "weather", arguments: json } });

async function sent(fields = {}) {
  mock.on(conversePath(fields.model), () => converse("fine"));
  await create({ messages: hello, ...fields });
  return mock.calls.at(-1);
}

describe("translation", () => {
  beforeAll(() => deploy());

  describe.each(["9223372036854775807", "-9007199254740993"])("the integer %s keeps its digits", (digits) => {
    const id = JSON.rawJSON(digits);

    test("in a tool's schema, in earlier arguments and in additional fields", async () => {
      const { text } = await sent({
        messages: [
          ...hello,
          { role: "assistant", tool_calls: [call("a", `{"ids":[${digits}]}`)] },
          { role: "tool", tool_call_id: "a", content: "sunny" },
        ],
        tools: [{ type: "function", function: { name: "weather", parameters: { items: { maximum: id } } } }],
        additionalModelRequestFields: { seed: id },
      });
      expect(text).toContain(`"input":{"ids":[${digits}]}`);
      expect(text).toContain(`"json":{"items":{"maximum":${digits}}}`);
      expect(text).toContain(`"additionalModelRequestFields":{"seed":${digits}}`);
    });

    test("in the arguments of an answer, as does a long fraction", async () => {
      const input = {
        id,
        share: [JSON.rawJSON("0.12345678901234567890123")],
        kind: { type: "bigDecimal", string: "1" },
      };
      mock.on(conversePath(), () => converse([{ toolUse: { toolUseId: "a", name: "weather", input } }], "tool_use"));
      const { choices } = await create({ messages: hello, tools: [weather] });
      expect(choices[0].message.tool_calls[0].function.arguments).toBe(JSON.stringify(input));
    });
  });

  test("system text, images and settings are carried over", async () => {
    const image = { type: "image_url", image_url: { url: "data:image/jpg;base64,AQID" } };
    const { json } = await sent({
      messages: [
        { role: "system", content: "Be brief." },
        { role: "developer", content: [{ type: "text", text: "Be kind." }] },
        { role: "user", content: [{ type: "text", text: "What is it?" }, image] },
      ],
      max_completion_tokens: 9,
      temperature: 0,
      top_p: 0.5,
      stop: "END",
      n: 1,
      seed: null,
      user: "u",
      response_format: { type: "json_schema", json_schema: { name: "a", schema: { type: "object" } } },
      additionalModelRequestFields: { top_k: 3 },
    });
    expect(json).toEqual({
      system: [{ text: "Be brief." }, { text: "Be kind." }],
      messages: [
        { role: "user", content: [{ text: "What is it?" }, { image: { format: "jpeg", source: { bytes: "AQID" } } }] },
      ],
      inferenceConfig: { maxTokens: 9, temperature: 0, topP: 0.5, stopSequences: ["END"] },
      outputConfig: {
        textFormat: { type: "json_schema", structure: { jsonSchema: { name: "a", schema: '{"type":"object"}' } } },
      },
      additionalModelRequestFields: { top_k: 3 },
    });
  });

  const history = [
    ...hello,
    {
      role: "assistant",
      content: "",
      refusal: null,
      tool_calls: [call("a", '{"city":"Oslo","day":null}'), call("b", "")],
    },
    { role: "tool", tool_call_id: "a", content: "rain" },
    { role: "tool", tool_call_id: "b", content: "sun" },
  ];

  test("parallel results share one user turn, and no blank block is sent", async () => {
    const { json } = await sent({ messages: history, tools: [weather], tool_choice: "required" });
    expect(json.messages.slice(1)).toEqual([
      {
        role: "assistant",
        content: [
          { toolUse: { toolUseId: "a", name: "weather", input: { city: "Oslo", day: null } } },
          { toolUse: { toolUseId: "b", name: "weather", input: {} } },
        ],
      },
      {
        role: "user",
        content: [
          { toolResult: { toolUseId: "a", content: [{ text: "rain" }] } },
          { toolResult: { toolUseId: "b", content: [{ text: "sun" }] } },
        ],
      },
    ]);
    expect(json.toolConfig).toEqual({
      tools: [{ toolSpec: { name: "weather", inputSchema: { json: { type: "object" } } } }],
      toolChoice: { any: {} },
    });
  });

  test("tools are declared for a history that has calls, and withheld under `none`", async () => {
    expect((await sent({ messages: history })).json.toolConfig.tools).toHaveLength(1);
    expect((await sent({ tools: [weather], tool_choice: "none" })).json.toolConfig).toBeUndefined();
  });

  test("an answer has its calls, reasoning and usage", async () => {
    const blocks = [
      { reasoningContent: { reasoningText: { text: "hm" } } },
      { toolUse: { toolUseId: "a", name: "weather", input: { city: "Oslo", day: null } } },
    ];
    const usage = {
      inputTokens: 1,
      outputTokens: 2,
      totalTokens: 33,
      cacheReadInputTokens: 10,
      cacheWriteInputTokens: 20,
    };
    mock.on(conversePath(), () => converse(blocks, "tool_use", { usage }));
    expect(await create({ messages: hello })).toMatchObject({
      id: expect.stringMatching(/^chatcmpl-\w+/),
      model: MODEL,
      choices: [
        {
          finish_reason: "tool_calls",
          message: { content: null, reasoning_content: "hm", tool_calls: [call("a", '{"city":"Oslo","day":null}')] },
        },
      ],
      usage: {
        prompt_tokens: 31,
        completion_tokens: 2,
        total_tokens: 33,
        prompt_tokens_details: { cached_tokens: 10 },
      },
    });
  });

  const part = (item) => ({ messages: [{ role: "user", content: [item] }] });
  test.each([
    ["`n`", { n: 2 }],
    ["`seed`", { seed: 1 }],
    ["`logprobs`", { logprobs: true }],
    ["`parallel_tool_calls`", { parallel_tool_calls: false }],
    ["`temperature`", { temperature: 1.5 }],
    ["`response_format`", { response_format: { type: "json_object" } }],
    ["`guardrailConfig`", { guardrailConfig: { guardrailIdentifier: "lax" } }],
    ["`tool_choice: none`", { messages: history, tools: [weather], tool_choice: "none" }],
    ["`messages[0].name`", { messages: [{ ...hello[0], name: "ann" }] }],
    ["`messages[0].content[0].image_url`", part({ type: "image_url", image_url: { url: `${mock.url}/a.png` } })],
    ["`input_audio`", part({ type: "input_audio", input_audio: { data: "AQID", format: "wav" } })],
    ["`messages[0].content`", { messages: [{ role: "user", content: " " }] }],
    ["`model`", { model: ".." }],
  ])("%s is refused by name", async (name, fields) => {
    expect((await refusal(ask(fields), 400)).message).toContain(name);
    expect(mock.calls).toBeEmpty();
  });

  test("another endpoint is refused by name", async () => {
    const { message } = await refusal(gateway.post("/v1/embeddings", { model: MODEL, input: "hello" }), 400);
    expect(message).toContain("/v1/embeddings");
  });

  test.each([
    [400, "ValidationException", 400],
    [408, "ModelTimeoutException", 504],
    [424, "ModelErrorException", 502],
    [429, "ThrottlingException", 429],
    [503, "ServiceUnavailableException", 503],
  ])("%d %s is %d, after one call", async (given, code, status) => {
    mock.on(conversePath(), () => awsError(given, code, "Trouble at arn:aws:bedrock:eu-west-1:123456789012:x/y"));
    expect(await refusal(ask(), status)).toMatchObject({ code, message: "Trouble at [redacted]" });
    expect(mock.calls).toHaveLength(1);
  });

  test("AWS's account of a refused signature is not relayed", async () => {
    mock.on(conversePath(), () => awsError(403, "InvalidSignatureException", "x-amz-security-token:SESSION"));
    expect((await refusal(ask(), 403)).message).not.toContain("SESSION");
  });

  test.each([["<html>"], ["{}"], [JSON.stringify(converse("x", "malformed_tool_use"))]])(
    "a 200 with %s is a 502",
    async (body) => {
      mock.on(conversePath(), () => new Response(body));
      expect((await refusal(ask(), 502)).code).toBe("upstream_malformed");
    },
  );
});

describe("streams", () => {
  beforeAll(() => deploy());
  const stream = (fields = {}) => askStream(gateway, { model: MODEL, ...fields });

  test.each([3, 13, Infinity])("frames cut every %d bytes give the same text", async (size) => {
    mock.on(streamPath(), () => eventStream(textFrames(["ğü ", "😀"]), size));
    expect(await streamedText(stream())).toBe("ğü 😀");
  });

  test("calls are numbered from 0, and usage comes when asked for", async () => {
    const start = (contentBlockIndex, toolUseId) =>
      frame("contentBlockStart", { contentBlockIndex, start: { toolUse: { toolUseId, name: "weather" } } });
    const input = (json) => frame("contentBlockDelta", { contentBlockIndex: 1, delta: { toolUse: { input: json } } });
    const stop = (contentBlockIndex) => frame("contentBlockStop", { contentBlockIndex });
    const frames = textFrames(["Looking."], "tool_use").toSpliced(
      3,
      0,
      start(1, "a"),
      input('{"city":'),
      input('"Oslo"}'),
      stop(1),
      start(2, "b"),
      stop(2),
    );
    mock.on(streamPath(), () => eventStream(frames, 50));
    const request = { model: MODEL, messages: hello, stream_options: { include_usage: true } };
    expect(await gateway.client().chat.completions.stream(request).finalChatCompletion()).toMatchObject({
      choices: [
        {
          finish_reason: "tool_calls",
          message: { content: "Looking.", tool_calls: [call("a", '{"city":"Oslo"}'), call("b", "{}")] },
        },
      ],
      usage: { prompt_tokens: 7, completion_tokens: 4 },
    });
  });

  const [opening, delta] = textFrames(["one"]);
  test.each([
    ["an exception", frame("throttlingException", { message: "Slow down" }, "exception"), "ThrottlingException"],
    ["an early end", Buffer.alloc(0), "stream_interrupted"],
    ["half a frame", delta.subarray(0, 20), "upstream_unreachable"],
    ["a bad checksum", Buffer.concat([delta.subarray(0, -4), Buffer.alloc(4)]), "upstream_unreachable"],
  ])("%s reaches the client as an error", async (_, last, code) => {
    mock.on(streamPath(), () => eventStream([opening, delta, last]));
    expect(await streamedText(stream()).catch((error) => error)).toMatchObject({ code });
  });

  test("text is relayed as it comes, and a client that leaves closes the call", async () => {
    mock.on(streamPath(), () => eventStream([opening, delta], Infinity, never()));
    for await (const chunk of await stream()) if (chunk.choices[0].delta.content === "one") break;
    expect(await until(() => mock.calls[0].signal.aborted)).toBeTrue();
  });
});

describe("connection", () => {
  const signatureOf = ({ headers }) => headers.authorization.split("Signature=")[1];

  test.each([MODEL, "arn:aws:bedrock:eu-west-1:123456789012:inference-profile/eu.model-v1:0"])(
    "%s is one path segment, signed as AWS would",
    async (model) => {
      await deploy();
      const recorded = await sent({ model });
      expect(recorded.headers.authorization).toMatch(
        /Credential=AKIDFORTESTS\/\d{8}\/eu-west-1\/bedrock\/aws4_request/,
      );
      expect(signatureOf(recorded)).toBe(expectedSignature(recorded, AWS_KEYS.secret_access_key));
    },
  );

  test("the default chain reads the environment", async () => {
    await deploy({ aws_sigv4: { region: "us-east-1" } });
    const recorded = await sent();
    expect(signatureOf(recorded)).toBe(expectedSignature(recorded, env.AWS_SECRET_ACCESS_KEY));
  });

  const role = { source: "assume_role", role_arn: "arn:aws:iam::123456789012:role/gateway", external_id: "outer" };

  test("a role is assumed once, and signs", async () => {
    const keys = "<AccessKeyId>ASIAROLE</AccessKeyId><SecretAccessKey>role-secret</SecretAccessKey>";
    const session = "<SessionToken>session</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration>";
    const result = `<AssumeRoleResult><Credentials>${keys}${session}</Credentials></AssumeRoleResult>`;
    mock.on("/sts/", () => new Response(`<AssumeRoleResponse>${result}</AssumeRoleResponse>`));
    await deploy({ aws_sigv4: { region: "us-east-1", credentials: role } });
    await sent();
    const recorded = await sent();
    expect(recorded.headers["x-amz-security-token"]).toBe("session");
    expect(signatureOf(recorded)).toBe(expectedSignature(recorded, "role-secret"));
    expect(mock.callsTo("/sts/").map(({ text }) => new URLSearchParams(text).get("ExternalId"))).toEqual(["outer"]);
  });

  test("credentials that are refused or late are a provider's failure", async () => {
    await deploy({ timeout_ms: 1000, aws_sigv4: { region: "us-east-1", credentials: role } });
    mock.on("/sts/", () => new Response("", { status: 403 }));
    expect((await refusal(ask(), 502)).code).toBe("aws_credentials_unavailable");
    mock.on("/sts/", never);
    expect((await refusal(ask(), 504)).code).toBe("upstream_timeout");
  });

  test("an API key is a bearer token, and `base_url` keeps its path", async () => {
    await deploy({ api_key: "bedrock-key", base_url: `${mock.url}/vpc/` });
    mock.on(`/vpc${conversePath()}`, () => converse("fine"));
    expect((await ask()).status).toBe(200);
    expect(mock.calls[0].headers.authorization).toBe("Bearer bedrock-key");
  });

  test("a stalled call, an oversized answer and a redirect each end cleanly", async () => {
    await deploy({ timeout_ms: 500 }, { max_body_size: 2000 });
    mock.on(conversePath(), never);
    expect((await refusal(ask(), 504)).code).toBe("upstream_timeout");
    await until(() => mock.calls[0].signal.aborted);
    mock.on(conversePath(), () => converse("x".repeat(3000)));
    expect((await refusal(ask(), 502)).code).toBe("answer_too_large");
    mock.on(conversePath(), () => Response.redirect(`${mock.url}/elsewhere`, 307));
    expect((await refusal(ask(), 502)).code).toBe("upstream_redirect");
  });

  test("the default URL follows the region", () => {
    expect(bedrockRuntimeUrl("us-east-1")).toBe("https://bedrock-runtime.us-east-1.amazonaws.com");
  });

  test.each([
    [{ allow_private_base_url: false }, "allow_private_base_url"],
    [{ aws_sigv4: undefined }, "has no credentials"],
    [{ api_key: "key", aws_sigv4: { region: "us-east-1" } }, "together with"],
    [{ api_key: "key", base_url: undefined }, "region is required"],
    [{ aws_sigv4: { region: "example.com/" } }, "region is not valid"],
  ])("%j does not load", async (fields, message) => {
    expect(await deploy(fields).catch(String)).toContain(message);
  });
});

test("nothing of the AWS SDK loads until a route uses it", () => {
  const script = `
    const loaded = () => Object.keys(require.cache).some((path) => /@aws-sdk|@smithy/.test(path));
    await import("./src/pipeline/route.ts");
    await import("./src/config/load.ts");
    const before = loaded();
    await import("./src/providers/bedrock/client.ts");
    console.log(JSON.stringify([before, loaded()]));`;
  const { stdout } = Bun.spawnSync([process.execPath, "-e", script], { cwd: `${import.meta.dir}/..` });
  expect(String(stdout)).toContain("[false,true]");
});
