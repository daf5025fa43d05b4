/** Lays the config's schema out as Markdown: a table for each kind of object, however often it occurs. */
import type { TSchema } from "@sinclair/typebox";

const INTRODUCTION = `# Configuration reference

\`bun run schemas\` generates this page from the schemas that validate the file. [Configuration](configuration.md) covers
references, secrets and reloading, and \`sluice check\` applies the rules that span keys.

A credential takes \`secret://backend/name\` and is never shown back. A template takes [variables](rag.md#variables).
A key that is not marked as required may be left out.`;

const code = (value: unknown): string => `\`${String(value).replaceAll("\n", "\\n")}\``;
const valuesOf = (schema: TSchema): string[] => schema.enum ?? [schema.const];
const isSame = (left: unknown, right: unknown): boolean => JSON.stringify(left) === JSON.stringify(right);

function linkTo(heading: string, text: string = heading): string {
  return `[${text}](#${heading.replace(/[^\w -]/g, "").replaceAll(" ", "-")})`;
}

function describeNumber({ type, minimum, exclusiveMinimum, maximum }: TSchema): string {
  const low = exclusiveMinimum === undefined ? minimum?.toLocaleString("en") : `over ${exclusiveMinimum}`;
  if (low === undefined) return type;
  return `${type}, ${low} ${maximum === undefined ? "or more" : `to ${maximum.toLocaleString("en")}`}`;
}

function describeString(schema: TSchema): string {
  if (schema["x-credential"]) return "credential";
  if (schema["x-template"]) return "template";
  return schema["x-url"] ? "URL" : "text";
}

function describeDefault({ default: fallback }: TSchema, isRequired: boolean): string {
  if (fallback === undefined) return isRequired ? "required" : "";
  return typeof fallback === "object" ? "" : code(fallback);
}

class Reference {
  readonly sections: string[] = [];
  readonly #headings = new Map<string, string>();

  /** Links to the section for `shape`, and writes it if this is the first use. */
  section(shape: unknown, heading: string, level: string, write: () => string): string {
    const identity = JSON.stringify(shape);
    const known = this.#headings.get(identity);
    if (known) return known;
    this.#headings.set(identity, heading);
    // The place is taken first, so that a section stands before those of its parts.
    const place = this.sections.push("") - 1;
    this.sections[place] = `${level} ${heading}\n\n${write()}`;
    return heading;
  }

  table(object: TSchema, keys: string[], path: string): string {
    const rows = keys.map((key) => {
      const schema: TSchema = object.properties[key];
      // An origin's and an action's keys are named alone, as in the rest of the manual.
      const value = this.describe(schema, ["", "origins", "action"].includes(path) ? key : `${path}.${key}`);
      const cells = [code(key), value, describeDefault(schema, object.required?.includes(key)), schema.description];
      return `| ${cells.map((cell = "") => cell.replaceAll("|", "\\|")).join(" | ")} |`;
    });
    return ["| Key | Value | Default | Meaning |", "| --- | --- | --- | --- |", ...rows].join("\n");
  }

  describe(schema: TSchema, path: string): string {
    if (schema["x-tag"]) return linkTo(this.section(schema.anyOf, code(path), "##", () => this.union(schema, path)));
    if (schema.anyOf) return schema.anyOf.map((variant: TSchema) => this.describe(variant, path)).join(", or ");
    if (schema.enum ?? schema.const) return valuesOf(schema).map(code).join(", ");
    if (schema.items) return `list of ${this.describe(schema.items, path)}`;
    if (schema.patternProperties) {
      return `map of ${this.describe(Object.values<TSchema>(schema.patternProperties)[0] as TSchema, path)}`;
    }
    if (schema.properties) {
      const write = (): string => this.table(schema, Object.keys(schema.properties), path);
      return linkTo(this.section(schema.properties, code(path), "##", write));
    }
    if (schema.type === "string") return describeString(schema);
    return schema.type === "boolean" ? "boolean" : schema.type ? describeNumber(schema) : "anything";
  }

  /** The keys that all variants share, then a section for each variant's own. */
  union(schema: TSchema, path: string): string {
    const tag: string = schema["x-tag"];
    const variants: [TSchema, ...TSchema[]] = schema.anyOf;
    const [first] = variants;
    const shared = Object.keys(first.properties).filter((key) =>
      variants.every(
        ({ properties, required }) =>
          isSame(properties[key], first.properties[key]) && required?.includes(key) === first.required?.includes(key),
      ),
    );
    const links = variants.map((variant) => {
      const own = Object.keys(variant.properties).filter((key) => !shared.includes(key));
      const name = code(valuesOf(variant.properties[tag])[0]);
      const lead = shared.length > 0 ? `Beside the keys of ${linkTo(code(path))}:\n\n` : "";
      const write = (): string => lead + this.table(variant, own, path);
      return linkTo(this.section(variant.properties, `${code(path)}: ${name}`, "###", write), name);
    });
    const choice = `${code(tag)} is one of ${links.join(", ")}.`;
    return shared.length > 0 ? `${choice} Each takes:\n\n${this.table(first, shared, path)}` : choice;
  }
}

export function configurationReference(schema: TSchema): string {
  const reference = new Reference();
  const top = reference.table(schema, Object.keys(schema.properties), "");
  return `${[INTRODUCTION, top, ...reference.sections].join("\n\n")}\n`;
}
