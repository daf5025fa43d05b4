import type { LoadedConfig } from "../config/load.ts";
import { formatProblem } from "../config/problems.ts";

export function printNotices({ moved, warnings }: Pick<LoadedConfig, "moved" | "warnings">): void {
  for (const { origin, policy, from, to, reason } of moved) {
    console.log(`moved: ${origin}: ${policy} from policies[${from}] to policies[${to}]. ${reason}`);
  }
  for (const warning of warnings) console.log(`warning: ${formatProblem(warning)}`);
}
