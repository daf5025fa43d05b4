import type { OriginConfig } from "../config/schema.ts";
import type { Caller } from "../core/exchange.ts";
import { Refusal } from "../core/refusal.ts";

const BEARER = /^bearer +/i;

// Keys are looked up by digest, so that the time a look-up takes says nothing about any key.
function digest(key: string): string {
  return Bun.SHA256.hash(key, "base64");
}

/** Tells who is calling. The project comes from the key or the origin, never from the request. */
export class Callers {
  readonly #anonymous: Caller | undefined;
  readonly #byDigest = new Map<string, Caller>();

  constructor(origin: string, { authentication, project }: OriginConfig) {
    if (authentication === undefined || authentication === "none") {
      this.#anonymous = { origin, project, keyName: undefined, allowedModels: undefined };
      return;
    }
    for (const key of authentication.keys) {
      const allowedModels = key.allowed_models && new Set(key.allowed_models);
      this.#byDigest.set(digest(key.key), {
        origin,
        project: key.project ?? project,
        keyName: key.name,
        allowedModels,
      });
    }
  }

  identify(headers: Record<string, string | undefined>): Caller {
    if (this.#anonymous) return this.#anonymous;
    const key = headers.authorization?.replace(BEARER, "") ?? headers["x-api-key"] ?? headers["api-key"];
    const caller = key === undefined ? undefined : this.#byDigest.get(digest(key));
    if (caller) return caller;
    throw new Refusal(401, "authentication_error", "invalid_api_key", "the API key is missing or not valid", {
      "www-authenticate": "Bearer",
    });
  }
}
