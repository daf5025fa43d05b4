import { prose, question } from "../inputs.ts";
import type { Context, Figures, Measurement, MockRoute } from "../scenario.ts";
import { chat, timeSequential } from "../timing.ts";

const VENDOR_MS = 50;
const TURNS = 40;
const AZURE_ROUTE = "/azure/*";
const categoriesAnalysis = ["Hate", "SelfHarm", "Sexual", "Violence"].map((category) => ({ category, severity: 0 }));

const azure: MockRoute = async (_request, body) => {
  await Bun.sleep(VENDOR_MS);
  const isTooLong = JSON.parse(body.toString()).text.length > 10_000;
  return isTooLong ? new Response("too long", { status: 400 }) : Response.json({ categoriesAnalysis });
};

function text({ random }: Context, chars: number): string {
  return prose(random, chars * 3)
    .slice(0, chars)
    .toWellFormed();
}

/** Latency through the gateway, less that of calling the model directly. */
async function added(
  { mock, quick, startGateway }: Context,
  external: object[],
  body: object,
  calls: Figures,
): Promise<Figures> {
  const gateway = await startGateway(mock.config({ guardrails: { external } }));
  const count = quick ? 16 : 200;
  const direct = await timeSequential(count, () => chat(mock.url, body));
  const guarded = await mock.expectCalls({ model: 1, ...calls }, () =>
    timeSequential(count, () => chat(gateway.url, body)),
  );
  return { added_p50_ms: guarded.p50Ms - direct.p50Ms, added_p99_ms: guarded.p99Ms - direct.p99Ms };
}

async function rememberedChat(context: Context): Promise<Figures> {
  const { mock, startGateway } = context;
  const messages = Array.from({ length: TURNS * 2 - 1 }, (_, index) =>
    index % 2 === 0
      ? { role: "user", content: text(context, 200) }
      : { role: "assistant", content: text(context, 800) },
  );
  const received = async (): Promise<number> => (await mock.counts()).webhook?.bytes ?? 0;
  async function bytesSent(fields: object): Promise<number> {
    const gateway = await startGateway(
      mock.config({ guardrails: { external: mock.webhooks([0], "pre_call", fields) } }),
    );
    const before = await received();
    for (let turn = 0; turn < TURNS; turn++)
      await chat(gateway.url, { ...question(""), messages: messages.slice(0, turn * 2 + 1) });
    return (await received()) - before;
  }
  const [plain, remembered] = [await bytesSent({}), await bytesSent({ remember_secs: 600 })];
  return { plain_kb: plain / 1000, remembered_kb: remembered / 1000, saving_times: plain / remembered };
}

export default [
  {
    name: "azure-long-prompt",
    description: "60,000 characters through a 50 ms Azure Content Safety mock that takes 10,000",
    mockRoutes: { [AZURE_ROUTE]: azure },
    measure(context) {
      const fields = { provider: "azure_content_safety", url: `${context.mock.url}/azure`, api_key: "azure-key" };
      const external = context.mock.webhooks([VENDOR_MS], "pre_call", fields);
      return added(context, external, question(text(context, 60_000)), { [AZURE_ROUTE]: 7 });
    },
  },
  {
    name: "remembered-chat",
    description: "what a 40-turn chat sends a vendor, with and without remember_secs",
    measure: rememberedChat,
  },
] satisfies Measurement[];
