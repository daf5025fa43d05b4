import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Problem } from "../../config/problems.ts";
import type { Path } from "./edit.ts";
import type { Schema } from "./schema.ts";

export interface Form {
  /** The whole draft, parsed. */
  config: unknown;
  problems: Problem[];
  /** Applies an edit. Problems at or below `touched` are forgotten, as they may no longer hold. */
  change(touched: Path, edit: (text: string) => string): void;
}

export interface PartProps {
  schema: Schema;
  path: Path;
}

export const FormContext = createContext<Form | undefined>(undefined);

export function useForm(): Form {
  return useContext(FormContext)!;
}

export function isWithin(path: Path, outer: Path): boolean {
  return outer.every((key, depth) => path[depth] === key);
}

/** What is wrong with the value at `path` itself or, with `depth`, with its parts too. */
export function useProblem(path: Path, depth: number = 0): string | undefined {
  const found = useForm().problems.filter(
    (problem) => isWithin(problem.path, path) && problem.path.length <= path.length + depth,
  );
  const sentences = found.map(({ message, remedy }) => `This ${message}; ${remedy.replace(/\w$|`$/, "$&.")}`);
  return sentences.join(" ").replaceAll("`", "") || undefined;
}
