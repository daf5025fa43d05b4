import { retrievalUnavailable } from "../../knowledge/errors.ts";

/** Kept in every catalogue record and index. Raise it with any change to the keys or to what they hold. */
export const FORMAT = 1;

export function requireFormat(found: unknown): void {
  if (Number(found) !== FORMAT)
    throw retrievalUnavailable(`Redis holds format ${Number(found)}, and this release reads ${FORMAT}`);
}
