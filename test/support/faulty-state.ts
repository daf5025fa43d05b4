/** The real state actor, which also fails when it is asked for certain keys. */
import "../../workers/state.ts";
import { MemorySpace } from "../../src/state/memory-space.ts";

const { get } = MemorySpace.prototype;
MemorySpace.prototype.get = function (key) {
  if (key === "exit") process.exit(1);
  if (key === "hang") for (;;);
  return get.call(this, key);
};
