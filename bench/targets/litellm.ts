import { join } from "node:path";
import { stringify } from "yaml";
import { MODELS } from "../inputs.ts";
import { PROVIDER_KEY } from "../mock/client.ts";
import { answers, CORES, freePort, startService } from "../processes.ts";
import { type StartTarget, webhookUrls } from "./target.ts";

// The LOCAL settings stop it from downloading anything at start.
const ENVIRONMENT = {
  LITELLM_LOCAL_MODEL_COST_MAP: "True",
  LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
  LITELLM_LOCAL_BLOG_POSTS: "True",
  LITELLM_LOCAL_POLICY_TEMPLATES: "True",
  HF_HUB_OFFLINE: "1",
  LITELLM_MODE: "PRODUCTION",
  LITELLM_LOG: "ERROR",
  DISABLE_ADMIN_UI: "True",
};
const NO_ACCESS_LOG = {
  version: 1,
  disable_existing_loggers: false,
  loggers: { "uvicorn.access": { level: "ERROR", handlers: [], propagate: false } },
};

function guardrails(urls: string[], mode: string): object[] {
  return urls.map((api_base, index) => ({
    guardrail_name: `${mode}-${index}`,
    litellm_params: { guardrail: "generic_guardrail_api", mode, default_on: true, api_base },
  }));
}

export const startLitellm: StartTarget = async (row, context) => {
  const program = Bun.which(process.env.SLUICE_BENCH_LITELLM ?? "litellm");
  if (!program) return "put `litellm` on PATH, or its path in SLUICE_BENCH_LITELLM";
  const api_base = `${context.mock.modelUrl(row.model)}/v1`;
  const config = {
    model_list: Object.values(MODELS).map((name) => ({
      model_name: name,
      litellm_params: { model: `openai/${name}`, api_base, api_key: PROVIDER_KEY },
    })),
    litellm_settings: { telemetry: false, callbacks: [], num_retries: 0, turn_off_message_logging: true },
    router_settings: { num_retries: 0, disable_cooldowns: true },
    general_settings: { disable_spend_logs: true, disable_error_logs: true },
    guardrails: [
      ...guardrails(webhookUrls(row, context, "input"), "pre_call"),
      ...guardrails(webhookUrls(row, context, "output"), "post_call"),
    ],
  };
  const [configFile, logConfig] = [join(context.dir, "litellm.yaml"), join(context.dir, "litellm-logging.json")];
  await Promise.all([Bun.write(configFile, stringify(config)), Bun.write(logConfig, JSON.stringify(NO_ACCESS_LOG))]);
  const port = freePort();
  const flags = { config: configFile, log_config: logConfig, host: "127.0.0.1", port, telemetry: "False" };
  const command = [program, ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)];
  // Any call that ignores its model's address must reach the mock too.
  const env = { ...ENVIRONMENT, OPENAI_API_BASE: api_base, OPENAI_BASE_URL: api_base, OPENAI_API_KEY: PROVIDER_KEY };
  const service = startService(command, CORES.gateway, join(context.dir, "litellm.log"), env);
  const url = `http://127.0.0.1:${port}`;
  await service.until(() => answers(`${url}/health/liveliness`));
  return { ...service, url };
};
