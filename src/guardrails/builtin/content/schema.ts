import { Type } from "@sinclair/typebox";
import { Choice } from "../../../../schemas/shapes.ts";
import { BuiltinSchema, defineBuiltin } from "../definition.ts";
import { schemaValidator } from "./schema-validator.ts";

export const answerSchema = defineBuiltin({
  schema: BuiltinSchema(["schema"], {
    schema: Type.Record(Type.String(), Type.Unknown(), { description: "The JSON Schema of each choice's content." }),
    action: Choice(["block", "flag"], { default: "block" }),
  }),
  sides: ["output"],
  policySides: [],
  check({ schema }, findings) {
    try {
      schemaValidator(schema);
    } catch (error) {
      const remedy = "give a valid JSON Schema, with patterns that RE2 accepts and every `$ref` inside it";
      findings.error(["schema"], (error as Error).message, remedy);
    }
  },
  create({ schema, action }) {
    const faultOf = schemaValidator(schema);
    return { action, judge: (texts) => (texts.length > 0 ? texts : [undefined]).map(faultOf).find(Boolean) };
  },
});
