import type { Settings } from "../../core/deployment.ts";
import { Refusal } from "../../core/refusal.ts";
import { ResourceLease } from "../../pipeline/resources.ts";
import { openKnowledge } from "../../stores/open.ts";
import { describeError, log } from "../../telemetry/log.ts";
import type { Knowledge } from "../knowledge.ts";
import { refusalFor } from "./failures.ts";

interface Opened {
  knowledge: Promise<Knowledge>;
  lease: ResourceLease;
  users: number;
}

function leave(opened: Opened): void {
  if (--opened.users === 0) opened.lease.release();
}

/** The stores of the config in force. Those of an earlier one stay open until the calls that began under it end. */
export class Connections {
  #current: Opened | undefined;

  async open(settings: Settings): Promise<void> {
    const previous = this.#current;
    const lease = new ResourceLease();
    this.#current = { knowledge: openKnowledge(settings, lease, "write"), lease, users: 1 };
    // The new config takes its share of the connections before the old one lets go.
    await this.#current.knowledge.finally(() => previous && leave(previous));
  }

  /** Rejects only with a Refusal. */
  async use<Result>(work: (knowledge: Knowledge) => Promise<Result>): Promise<Result> {
    const opened = this.#current as Opened;
    opened.users++;
    try {
      return await work(await opened.knowledge);
    } catch (error) {
      if (!(error instanceof Refusal)) log.error(describeError(error), "a knowledge store failed");
      throw refusalFor(error);
    } finally {
      leave(opened);
    }
  }
}
