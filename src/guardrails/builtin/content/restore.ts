import { Type } from "@sinclair/typebox";
import type { Findings } from "../../../core/deployment.ts";

export const Restore = Type.Boolean({
  default: false,
  description: "Put the caller's own masked values back in the answer.",
});

export function checkRestore({ action, restore }: { action: string; restore: boolean }, findings: Findings): void {
  if (restore && action !== "mask") {
    findings.error(["restore"], "only masked values can be restored", "set `action: mask`, or remove `restore`");
  }
}
