import { setDefaultTimeout } from "bun:test";

// Tests start real processes, and a busy machine must not fail them.
setDefaultTimeout(60_000);
