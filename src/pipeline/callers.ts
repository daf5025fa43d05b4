import type { OriginConfig } from "../config/schema.ts";
import type { Caller } from "../core/exchange.ts";
import { invalidRequest, Refusal } from "../core/refusal.ts";

const BEARER = /^bearer +/i;

// Keys are looked up by digest, so that the time a look-up takes says nothing about any key.
function digest(key: string): string {
  return Bun.SHA256.hash(key, "base64");
}

/** Tells who is calling. The project comes from the key or the origin, never from the request. */
export class Callers {
  /** The origin itself, with its own project. */
  readonly keyless: Caller;
  readonly #anonymous: Caller | undefined;
  readonly #byDigest = new Map<string, Caller>();

  constructor(origin: string, { authentication, project }: OriginConfig) {
    this.keyless = { origin, project, keyName: undefined, allowedModels: undefined };
    if (authentication === undefined || authentication === "none") {
      this.#anonymous = this.keyless;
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

  get keyed(): Caller[] {
    return [...this.#byDigest.values()];
  }

  /** The identity that an operator chose. Only the admin port leads here. */
  assume(keyName: string | undefined, project: string | undefined): Caller {
    if (keyName === undefined) return { ...this.keyless, project: project ?? this.keyless.project };
    const caller = this.keyed.find((known) => known.keyName === keyName);
    if (!caller) throw invalidRequest("unknown_key", "this origin has no key of that name", 404);
    if (project === undefined || project === caller.project) return caller;
    throw invalidRequest("invalid_body", "that key belongs to another project; give key_name or project");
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
