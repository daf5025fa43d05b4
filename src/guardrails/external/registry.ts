import type { Vendor } from "./vendor.ts";
import { aporia } from "./vendors/aporia.ts";
import { azureContentSafety, azurePromptShields } from "./vendors/azure.ts";
import { bedrock } from "./vendors/bedrock.ts";
import { generic } from "./vendors/generic.ts";
import { lakera } from "./vendors/lakera.ts";
import { modelArmor } from "./vendors/model-armor.ts";
import { mistral, openaiModeration } from "./vendors/moderations.ts";
import { crowdStrike, pangea } from "./vendors/pangea.ts";
import { patronus } from "./vendors/patronus.ts";
import { presidio } from "./vendors/presidio.ts";
import { promptSecurity } from "./vendors/prompt-security.ts";

/** By the value of `provider`. */
export const vendors: Record<string, Vendor> = {
  generic,
  aporia,
  azure_content_safety: azureContentSafety,
  azure_prompt_shields: azurePromptShields,
  bedrock,
  crowd_strike: crowdStrike,
  lakera,
  mistral,
  model_armor: modelArmor,
  openai_moderation: openaiModeration,
  pangea,
  patronus,
  presidio,
  prompt_security: promptSecurity,
};
