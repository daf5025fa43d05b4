const escaped = (text: string): string => text.replace(/[\\()]/g, "\\$&");

/**
 * A PDF with a page for each text, in Latin-1. A line break starts a new line; an empty text gives a page with only a
 * drawing, as in a scan. `isLocked` marks the file as needing a password.
 */
export function buildPdf(pages: string[], { isLocked = false }: { isLocked?: boolean } = {}): Buffer {
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ...pages.flatMap((text, at) => {
      const lines = text.split("\n").map((line) => `(${escaped(line)}) Tj T*`);
      const content = text ? `BT /F1 8 Tf 10 TL 20 770 Td ${lines.join(" ")} ET` : "20 20 500 700 re f";
      const resources = "/MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >>";
      return [
        `<< /Type /Page /Parent 2 0 R ${resources} /Contents ${5 + 2 * at} 0 R >>`,
        `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const key = `<${"ab".repeat(32)}>`;
  const lock = isLocked
    ? `/Encrypt << /Filter /Standard /V 1 /R 2 /P -1 /O ${key} /U ${key} >> /ID [${key} ${key}]`
    : "";
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${lock} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + trailer, "latin1");
}
