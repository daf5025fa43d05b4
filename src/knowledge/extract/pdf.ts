import { extractText, getDocumentProxy } from "unpdf";
import { unreadableDocument } from "../errors.ts";
import type { Section } from "./extractor.ts";

// What comes out of a font that does not say which characters its shapes stand for.
const UNMAPPED = /(?!\s)[\p{Control}\p{Private_Use}\uFFFD]/gu;
const MAX_UNMAPPED_SHARE = 0.2;

export async function extractPdf(bytes: Uint8Array): Promise<Section[]> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error: Error) => {
    throw error.name === "PasswordException" ? unreadableDocument("is encrypted; save it with no password") : error;
  });
  try {
    const { text: pages } = await extractText(pdf);
    const whole = pages.join("").trim();
    if (whole === "") throw unreadableDocument("holds no text, and may be a scan; run OCR on it first");
    if (whole.replace(UNMAPPED, "").length < whole.length * (1 - MAX_UNMAPPED_SHARE))
      throw unreadableDocument("uses fonts whose text cannot be read; run OCR on it first");
    return pages.map((text, at) => ({ text: text.replace(UNMAPPED, " "), page: at + 1 }));
  } finally {
    await pdf.loadingTask.destroy();
  }
}
