/** Those of the extractors' registry, which cannot be bundled for a browser. A test keeps the two alike. */
export const EXTENSIONS: string[] =
  ".md .markdown .mdx .txt .text .rst .html .htm .pdf .docx .csv .tsv .jsonl .ndjson".split(" ");

/** A name with no extension is read as text. */
export function isReadable(name: string): boolean {
  const extension = /\.[^./]*$/.exec(name)?.[0];
  return extension === undefined || EXTENSIONS.includes(extension.toLowerCase());
}
