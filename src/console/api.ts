import { currentToken, setToken } from "./session.ts";

/** A refusal from the admin API, or status 0 when the gateway cannot be reached. `body` is the whole answer. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly code: string = "",
    readonly body: unknown = undefined,
  ) {
    super(message);
  }
}

export interface ApiOptions extends RequestInit {
  /** Sent as the JSON body. */
  json?: unknown;
}

/** Calls a path such as `/admin/config` with the token. Throws an `ApiError` unless the status is 2xx. */
export async function request(path: string, { json, ...init }: ApiOptions = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  if (!headers.has("authorization")) headers.set("authorization", `Bearer ${currentToken()}`);
  if (json !== undefined) headers.set("content-type", "application/json");
  const body = json === undefined ? init.body : JSON.stringify(json);
  // Relative, so that the console also works under a reverse proxy's prefix.
  const response = await fetch(`.${path}`, { ...init, headers, body }).catch((error: unknown) => {
    throw init.signal?.aborted ? error : new ApiError("The gateway cannot be reached.", 0);
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => undefined);
  const { code, message = `The gateway answered ${response.status}.` } = answer?.error ?? {};
  if (code === "invalid_admin_token") setToken(null);
  throw new ApiError(message, response.status, code, answer);
}

/** `request`, for JSON answers. */
export async function api<Answer>(path: string, options?: ApiOptions): Promise<Answer> {
  const response = await request(path, options);
  return response.status === 204 ? (undefined as Answer) : response.json();
}

/** Encodes each value as one segment: path`/admin/projects/${project}/search`. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}
