const KEY = "sluice.token";

/** Fired on `window` when the operator signs in or out. */
export const SESSION_EVENT = "sluice:session";

export function currentToken(): string | null {
  return sessionStorage.getItem(KEY);
}

export function setToken(token: string | null): void {
  if (token === null) sessionStorage.removeItem(KEY);
  else sessionStorage.setItem(KEY, token);
  dispatchEvent(new Event(SESSION_EVENT));
}

/** A sign-in link carries the token in its fragment, which no server or proxy sees. It leaves the address bar at once. */
export function takeTokenFromLink(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname);
  setToken(token);
}
