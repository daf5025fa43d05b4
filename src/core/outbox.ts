/** Sends what one turn of the event loop produced as one message, which halves the cost of crossing threads. */
export class Outbox<Message> {
  #batch: Message[] = [];

  constructor(private readonly post: (batch: Message[]) => void) {}

  send(message: Message): void {
    if (this.#batch.push(message) === 1) setImmediate(this.flush);
  }

  readonly flush = (): void => {
    const batch = this.#batch;
    this.#batch = [];
    if (batch.length > 0) this.post(batch);
  };
}
