import type { RE2JS } from "re2js";

/** Loaded on first use, and synchronously, since the config check compiles patterns too. */
function engine(): typeof RE2JS {
  return (require("re2js") as typeof import("re2js")).RE2JS;
}

/** RE2's syntax, which is also Go's and Rust's. Throws on a pattern that could not run in linear time. */
export function compilePattern(source: string): RE2JS {
  return engine().compile(source);
}

export function compileJavaScriptPattern(source: string): RE2JS {
  return compilePattern(engine().translateRegExp(source));
}
