import { Type } from "@sinclair/typebox";
import { Tagged } from "../../../schemas/shapes.ts";
import type { Findings } from "../../core/deployment.ts";
import { checkPrivateUrl } from "../../outbound/check-url.ts";
import { vendors } from "./registry.ts";
import type { AdapterConfig } from "./vendor.ts";

export type Posture = NonNullable<AdapterConfig["failure_posture"]>;

export const ExternalGuardrailSchema = Type.Unsafe<AdapterConfig>(
  Tagged(
    "provider",
    Object.values(vendors).map((vendor) => vendor.schema),
  ),
);

export function postureOf(config: AdapterConfig): Posture {
  return config.failure_posture ?? (config.fail_open ? "open" : "closed");
}

export function checkAdapter(config: AdapterConfig, findings: Findings): void {
  if (config.fail_open !== undefined && postureOf(config) !== (config.fail_open ? "open" : "closed")) {
    findings.error(["fail_open"], "disagrees with `failure_posture`", "remove `fail_open`");
  }
  if (config.overlap && config.action === "mask") {
    findings.error(["overlap"], "would send the prompt before it is masked", "remove `overlap` or `action: mask`");
  } else if (config.overlap && (config.mode === "post_call" || config.mode === "logging_only")) {
    findings.warning(["overlap"], "has no effect, as this mode never delays a prompt", "remove `overlap`");
  }
  checkPrivateUrl(config.url, config.allow_private_url, { url: "url", allow: "allow_private_url" }, findings);
  vendors[config.provider]?.check?.(config, findings);
}
