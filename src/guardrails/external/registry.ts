import { generic } from "./generic.ts";
import type { Vendor } from "./vendor.ts";

/** By the value of `provider`. */
export const vendors: Record<string, Vendor> = {
  generic,
};
