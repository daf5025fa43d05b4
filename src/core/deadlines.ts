export interface Expiring {
  cancel(reason: "timeout"): void;
}

/** A place in a queue. */
export class Deadline {
  previous: Deadline = this;
  next: Deadline = this;

  constructor(
    readonly at: number,
    readonly owner: Expiring | undefined,
  ) {}

  clear(): void {
    this.previous.next = this.next;
    this.next.previous = this.previous;
    this.previous = this.next = this;
  }
}

// Deadlines of one length fall due in the order they were set, so one timer serves them all.
const queues = new Map<number, Deadline>();

/** Much cheaper than a timer for each call, since nearly every deadline is cleared before it is due. */
export function setDeadline(owner: Expiring, timeoutMs: number, now: number): Deadline {
  let head = queues.get(timeoutMs);
  if (!head) {
    queues.set(timeoutMs, (head = new Deadline(Infinity, undefined)));
    setTimeout(expireDue, timeoutMs, head, timeoutMs).unref();
  }
  const deadline = new Deadline(now + timeoutMs, owner);
  deadline.previous = head.previous;
  deadline.next = head;
  head.previous = head.previous.next = deadline;
  return deadline;
}

function expireDue(head: Deadline, timeoutMs: number): void {
  const now = performance.now();
  for (let first = head.next; first.at <= now; first = head.next) {
    first.clear();
    first.owner?.cancel("timeout");
  }
  if (head.next === head) queues.delete(timeoutMs);
  else setTimeout(expireDue, Math.ceil(head.next.at - now), head, timeoutMs).unref();
}
