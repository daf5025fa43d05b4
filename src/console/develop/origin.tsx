import type { JSX } from "preact";
import { Card } from "../ui/display.tsx";
import type { PartProps } from "./form-context.ts";
import { Entries, Fields } from "./form.tsx";
import { recordValueOf, type Schema } from "./schema.ts";

const GUARDRAIL_LISTS = {
  input: { title: "Input guardrails", lead: "Built-in checks of what the model receives.", noun: "input check" },
  output: { title: "Output guardrails", lead: "Built-in checks of what the model answers.", noun: "output check" },
  external: { title: "External guardrails", lead: "Vendors and webhooks, called side by side.", noun: "guardrail" },
};

function child({ schema, path }: PartProps, key: string): PartProps {
  return { schema: schema.properties![key]!, path: [...path, key] };
}

/** `schema` is that of the whole config. */
export function OriginForm({ schema, origin }: { schema: Schema; origin: string }): JSX.Element {
  const action = child({ schema: recordValueOf(schema.properties!.origins!)!, path: ["origins", origin] }, "action");
  const guardrails = child(action, "guardrails");
  return (
    <>
      <Card title="Policies" lead="They run from the top. Saving moves any that is out of place, and says why.">
        <Entries {...child(action, "policies")} noun="policy" />
      </Card>
      {Object.entries(GUARDRAIL_LISTS).map(([key, { title, lead, noun }]) => (
        <Card key={key} title={title} lead={lead}>
          <Entries {...child(guardrails, key)} noun={noun} />
        </Card>
      ))}
      <Card title="Guardrail settings">
        <Fields {...guardrails} omit={Object.keys(GUARDRAIL_LISTS)} />
      </Card>
    </>
  );
}
