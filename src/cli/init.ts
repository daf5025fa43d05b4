import { writeFile } from "node:fs/promises";

function localServer(name: string, port: number): string {
  return `- name: ${name}
          provider_type: openai
          base_url: http://127.0.0.1:${port}/v1
          allow_private_base_url: true # private addresses are refused without this`;
}

export const STARTERS = {
  openai: {
    provider: `- name: openai
          provider_type: openai
          api_key: "\${OPENAI_API_KEY}" # from the environment; secret://backend/name also works`,
    firstStep: "Set OPENAI_API_KEY",
  },
  ollama: { provider: localServer("ollama", 11434), firstStep: "Start Ollama" },
  vllm: { provider: localServer("vllm", 8000), firstStep: "Start vLLM" },
};

export type Starter = keyof typeof STARTERS;

function starterConfig(provider: string): string {
  return `# Check this file with \`sluice check\`. A running gateway reloads it on SIGHUP.
proxy:
  http_bind_port: 8080
  bind_address: 127.0.0.1 # on any other address, every origin needs \`authentication\`
  data_dir: .sluice # knowledge bases and the admin token, beside this file
  admin:
    port: 9090

origins:
  # Matched against the Host header. A lone origin also answers to localhost and IP addresses.
  ai.local:
    project: default # whose documents are searched, unless the caller's key names a project

    ## Require an API key of callers:
    # authentication:
    #   keys:
    #     - { name: web, key: "\${WEB_KEY}" }

    action:
      type: ai_proxy
      providers:
        ${provider}
      allowed_models: [] # empty allows any model

      ## Ask a webhook about each prompt. It gets {input, model, phase} and answers {allowed}:
      # guardrails:
      #   external:
      #     - name: policy
      #       url: https://policy.example.com/check
      #       mode: pre_call # or post_call, during_call (both), logging_only
      #       failure_posture: closed # with no verdict, refuse the request

      ## Ground requests in a knowledge base, made with \`sluice kb create\` and \`sluice kb add\`:
      # policies:
      #   - { type: rag, knowledge_base: handbook }
`;
}

export async function init(file: string, starter: Starter): Promise<void> {
  const { provider, firstStep } = STARTERS[starter];
  await writeFile(file, starterConfig(provider), { flag: "wx" }).catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === "EEXIST" ? "already exists" : `cannot be written (${code})`;
    throw new Error(`${file} ${cause}; name another file with --config`);
  });
  console.log(`Wrote ${file}. ${firstStep}, then run: sluice serve --config ${file}`);
  console.log("Point an OpenAI client at http://127.0.0.1:8080/v1");
}
