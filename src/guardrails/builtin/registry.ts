import { contentChecks } from "./content/index.ts";
import type { BuiltinDefinition } from "./definition.ts";
import { injectionChecks } from "./injection/index.ts";

export const builtins: BuiltinDefinition[] = [...injectionChecks, ...contentChecks];

export function typesOf(definition: BuiltinDefinition): string[] {
  return definition.schema.properties.type?.enum;
}

export function builtinOf({ type }: { type: string }): BuiltinDefinition {
  return builtins.find((definition) => typesOf(definition).includes(type)) as BuiltinDefinition;
}
