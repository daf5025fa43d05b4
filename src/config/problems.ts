import { type Document, isMap, isNode, isScalar, isSeq, type LineCounter } from "yaml";
import type { ConfigPath, Findings } from "../core/deployment.ts";
import { aliasResolver } from "./document.ts";

/** Never holds a value from the config. */
export interface Problem {
  file: string;
  line: number;
  key: string;
  path: ConfigPath;
  message: string;
  remedy: string;
}

export function formatProblem({ file, line, key, message, remedy }: Problem): string {
  return `${file}:${line}: ${key ? `${key} ` : ""}${message}; ${remedy}`;
}

export class ConfigError extends Error {
  constructor(readonly problems: Problem[]) {
    super(problems.map(formatProblem).join("\n"));
  }
}

function keyOf(path: ConfigPath): string {
  return path.map((part, index) => (typeof part === "number" ? `[${part}]` : index === 0 ? part : `.${part}`)).join("");
}

/** Gathers every problem of one file, each at its line. */
export class Problems {
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];
  readonly brokenReferences: Problem[] = [];
  readonly #recovered = new Set<Problem | undefined>();
  /** Every path at or above one of the first `#indexed` errors. */
  readonly #unsound = new Set<string>();
  #indexed = 0;
  readonly #follow: (node: unknown) => unknown;

  constructor(
    private readonly file: string,
    private readonly document: Document,
    private readonly lines: LineCounter,
  ) {
    this.#follow = aliasResolver(document);
  }

  at(...base: ConfigPath): Findings {
    const into =
      (list: Problem[]): Findings["error"] =>
      (rest, message, remedy) => {
        const path = [...base, ...rest];
        list.push({ file: this.file, line: this.#lineOf(path), key: keyOf(path), path, message, remedy });
      };
    return { error: into(this.errors), warning: into(this.warnings), brokenReference: into(this.brokenReferences) };
  }

  /** Notes that the last error left a value of the right type, so that it need not hide the entry's other errors. */
  recover(): void {
    this.#recovered.add(this.errors.at(-1));
  }

  /** Whether everything at and below `path` has the schema's types, so that further rules can rely on them. */
  isSound(...path: ConfigPath): boolean {
    for (const error of this.errors.slice(this.#indexed)) {
      if (this.#recovered.has(error)) continue;
      for (let depth = 0; depth <= error.path.length; depth++)
        this.#unsound.add(JSON.stringify(error.path.slice(0, depth)));
    }
    this.#indexed = this.errors.length;
    return this.#unsound.size === 0 || !this.#unsound.has(JSON.stringify(path));
  }

  /** The line of the key, or of the nearest one above it that is in the file. */
  #lineOf(path: ConfigPath): number {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const part of path) {
      node = this.#follow(node);
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === part) : undefined;
      node = isSeq(node) ? node.items[part as number] : pair?.value;
      const marker = pair?.key ?? node;
      if (!isNode(marker)) break;
      offset = marker.range?.[0] ?? offset;
    }
    return this.lines.linePos(offset).line;
  }
}
