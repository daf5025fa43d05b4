import { Type } from "@sinclair/typebox";
import { Credential, HttpUrl, Name } from "../../schemas/shapes.ts";
import { defineProvider, ProviderSchema } from "./provider.ts";
import { checkModelInPath, speakOpenAi } from "./wire.ts";

export const azureOpenai = defineProvider({
  schema: ProviderSchema(Type.Literal("azure_openai"), {
    base_url: HttpUrl({ description: "The resource's endpoint, such as https://NAME.openai.azure.com." }),
    api_key: Credential(),
    api_version: Type.Optional(Name({ description: "Selects a dated API. Default: the v1 API, which needs none." })),
  }),
  create(config) {
    const base = new URL(config.base_url);
    // The portal shows the endpoint bare, with `/openai/v1`, or as one deployment's whole URL.
    const root = `${base.origin}${base.pathname.replace(/\/openai(\/(v1|deployments|responses)\b.*)?\/*$|\/+$/, "")}/openai`;
    const version = config.api_version ?? base.searchParams.get("api-version");
    const query = version ? `?${new URLSearchParams({ "api-version": version })}` : "";
    const isDated = /^\d/.test(version ?? "");
    return speakOpenAi(config, { "api-key": config.api_key }, ({ exchange: { dialect }, model }) => {
      if (!isDated) return `${root}/v1${dialect.path}${query}`;
      if (dialect.path === "/responses") return `${root}/responses${query}`;
      checkModelInPath(model);
      return `${root}/deployments/${encodeURIComponent(model)}${dialect.path}${query}`;
    });
  },
});
