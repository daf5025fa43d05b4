import { strToU8, zipSync } from "fflate";

const NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';

function paragraph(line: string): string {
  const [, marks, text = line] = /^(#+) (.*)/.exec(line) ?? [];
  const style = marks ? `<w:pPr><w:pStyle w:val="Heading${marks.length}"/></w:pPr>` : "";
  return `<w:p>${style}<w:r><w:t>${Bun.escapeHTML(text)}</w:t></w:r></w:p>`;
}

/** A Word file with a paragraph for each line. A line that starts as a Markdown heading does is one. */
export function buildDocx(lines: string[]): Uint8Array {
  const document = `<w:document ${NAMESPACE}><w:body>${lines.map(paragraph).join("")}</w:body></w:document>`;
  return zipSync({ "word/document.xml": strToU8(document) });
}
