import type { BuiltinDefinition } from "../definition.ts";
import { dataLossProtection } from "./data-loss.ts";

export const contentChecks: BuiltinDefinition[] = [dataLossProtection];
