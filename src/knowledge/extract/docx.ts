import { unzipSync } from "fflate";
import mammoth from "mammoth";
import { unreadableDocument } from "../errors.ts";
import type { Section } from "./extractor.ts";
import { sectionsOfHtml } from "./html.ts";
import { MAX_UNPACKED_BYTES, MIB, overLimit } from "./limits.ts";

// Word keeps both encrypted documents and its older format in this container.
const COMPOUND_FILE = "d0cf11e0";

/** As the archive declares it. One that lies is stopped by the parser's memory limit. */
function unpackedSize(bytes: Uint8Array): number {
  let size = 0;
  unzipSync(bytes, {
    filter({ name, originalSize }): boolean {
      if (!name.includes("/media/")) size += originalSize;
      return false;
    },
  });
  return size;
}

export async function extractDocx(bytes: Uint8Array): Promise<Section[]> {
  if (bytes.subarray(0, 4).toHex() === COMPOUND_FILE)
    throw unreadableDocument("is encrypted, or in the older .doc format; save it as .docx with no password");
  if (unpackedSize(bytes) > MAX_UNPACKED_BYTES) throw overLimit(`unpacks to more than ${MAX_UNPACKED_BYTES / MIB} MiB`);
  const { value } = await mammoth.convertToHtml(
    { buffer: Buffer.from(bytes) },
    { convertImage: mammoth.images.imgElement(async () => ({ src: "" })), includeEmbeddedStyleMap: false },
  );
  return sectionsOfHtml(value);
}
