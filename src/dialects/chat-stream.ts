import type { StreamDialect } from "../core/dialect.ts";

const FINISH_REASON = /"finish_reason":\s*"[^"]/g;

/** Streams made of `choices`. Some providers leave out `[DONE]`, so a finish reason on every choice ends one too. */
export const chatStream: StreamDialect = {
  completion(request) {
    const prompts = Array.isArray(request.prompt) && typeof request.prompt[0] !== "number" ? request.prompt.length : 1;
    let unfinished = prompts * (typeof request.n === "number" ? request.n : 1);
    return ({ data }) => {
      unfinished = data === "[DONE]" ? 0 : unfinished - (data.match(FINISH_REASON)?.length ?? 0);
      return unfinished <= 0;
    };
  },
};
