import { useEffect, useState } from "preact/hooks";

export interface Loaded<Value> {
  /** Undefined until the first answer. It stays through a reload, a poll and an error. */
  data: Value | undefined;
  error: Error | undefined;
  reload(): void;
}

/** Loads when `inputs` change and, given `pollMs`, that long after each answer while the tab is visible. */
export function useLoad<Value>(
  load: (signal: AbortSignal) => Promise<Value>,
  inputs: unknown[],
  pollMs?: number,
): Loaded<Value> {
  const key = JSON.stringify(inputs);
  const [state, setState] = useState<{ key: string; data?: Value; error?: Error }>({ key });
  const [reloads, setReloads] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    async function run(): Promise<void> {
      const result = await load(stop.signal).then(
        (data) => ({ data, error: undefined }),
        (error: Error) => ({ error }),
      );
      if (stop.signal.aborted) return;
      setState((last) => ({ ...(last.key === key && last), key, ...result }));
      schedule();
    }
    function schedule(): void {
      if (pollMs) timer = setTimeout(() => (document.hidden ? schedule() : void run()), pollMs);
    }
    void run();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [key, reloads, pollMs]);
  const { data, error } = state.key === key ? state : {};
  return { data, error, reload: () => setReloads((count) => count + 1) };
}

export interface Action<Args extends unknown[]> {
  run(...args: Args): Promise<void>;
  isBusy: boolean;
  error: Error | undefined;
}

/** Tracks something the operator starts, such as a save. */
export function useAction<Args extends unknown[]>(act: (...args: Args) => Promise<unknown>): Action<Args> {
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  async function run(...args: Args): Promise<void> {
    setBusy(true);
    setError(undefined);
    await act(...args).catch(setError);
    setBusy(false);
  }
  return { run, isBusy, error };
}

export interface Route {
  page: string;
  query: URLSearchParams;
}

/** Reads addresses such as `#/activity?request=ID`. */
export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [page = "", query] = hash.slice("#/".length).split("?");
  return { page, query: new URLSearchParams(query) };
}

export function linkTo(page: string, query?: Record<string, string>): string {
  return query ? `#/${page}?${new URLSearchParams(query)}` : `#/${page}`;
}
