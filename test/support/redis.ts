/** Real Redis servers on loopback: one alone, with TLS and an ACL user, under Sentinel, or as a cluster. */
import { describe } from "bun:test";
import { findRedisServer } from "./redis-server.ts";

export * from "./redis-server.ts";

const isInstalled = Boolean(findRedisServer());
if (!isInstalled && process.env.CI === "true") throw new Error("CI needs redis-server 8 on PATH, or micromamba");
if (!isInstalled) console.warn("Skipping the Redis tests: neither redis-server 8 nor micromamba is on PATH.");

/** `describe`, skipped where there is no Redis to start. */
export const describeWithRedis = describe.skipIf(!isInstalled);
