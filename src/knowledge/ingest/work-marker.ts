import { join } from "node:path";

/** This file exists while changes are under way. Found at start-up, it says that a crash left some unfinished. */
export function workMarker(dataDir: string): string {
  return join(dataDir, "ingesting");
}
