import { type Static, Type } from "@sinclair/typebox";
import { Strict } from "../../schemas/shapes.ts";
import { ExternalGuardrailSchema } from "./external/config.ts";

export const GuardrailsSchema = Strict(
  { external: Type.Array(ExternalGuardrailSchema, { default: [] }) },
  { default: {} },
);

export type GuardrailsConfig = Static<typeof GuardrailsSchema>;
