import { LRUCache } from "lru-cache";
import type { Segment } from "../../core/text.ts";

const MAX_MESSAGES = 50_000;

/** The segments of each message that has not passed lately, by the key to remember it under. */
export type Unseen = [key: string, segments: Segment[]][];

/** Digests of the messages that one adapter let through unchanged. It holds no text. */
export class Memory {
  readonly #passed: LRUCache<string, true>;

  constructor(seconds: number) {
    this.#passed = new LRUCache({ maxSize: MAX_MESSAGES, sizeCalculation: () => 1, ttl: seconds * 1000 });
  }

  /** Nothing is shared between two values of `scope`. */
  unseen(segments: readonly Segment[], scope: string): Unseen {
    const unseen: Unseen = [];
    for (const message of Map.groupBy(segments, ({ role, group }) => role + group).values()) {
      const key = Bun.SHA256.hash(JSON.stringify([scope, message[0]?.role, message.map(({ text }) => text)]), "base64");
      if (!this.#passed.get(key)) unseen.push([key, message]);
    }
    return unseen;
  }

  remember(messages: Unseen, changed: ReadonlySet<Segment>): void {
    for (const [key, segments] of messages) {
      if (!segments.some((segment) => changed.has(segment))) this.#passed.set(key, true);
    }
  }
}
