/** The real request worker, which also fails when a request's body tells it to. */
import "../../workers/request.ts";

declare const self: Worker;

const FAULTS: Record<string, (body: string) => void> = {
  FAULT_EXIT: () => process.exit(1),
  FAULT_THROW: (body) =>
    setTimeout(() => {
      throw new Error(body);
    }),
  FAULT_HANG: () => {
    for (;;);
  },
};

const { parse } = JSON;
JSON.parse = (text, reviver) => {
  if (typeof text === "string" && text.includes("TAKE_LONG")) Bun.sleepSync(100);
  return parse(text, reviver);
};

const receive = self.onmessage;
self.onmessage = (event) => {
  for (const { body } of event.data) {
    const fault = typeof body === "string" && FAULTS[body.match(/FAULT_[A-Z]+/)?.[0] ?? ""];
    if (fault) return void fault(body);
  }
  receive?.call(self, event);
};
