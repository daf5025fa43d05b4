const DELAY_MS = 5;

let backlog: (() => void)[] = [];

/** Puts off bookkeeping, so that it never delays an answer. Done in a batch, with warm caches, it also costs less. */
export function later(work: () => void): void {
  if (backlog.push(work) === 1) setTimeout(catchUp, DELAY_MS);
}

/** Call before reading what the bookkeeping writes. */
export function catchUp(): void {
  const batch = backlog;
  backlog = [];
  for (const work of batch) work();
}
