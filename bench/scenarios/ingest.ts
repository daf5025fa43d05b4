import { join } from "node:path";
import { buildDocx } from "../../test/support/docx.ts";
import { buildPdf } from "../../test/support/pdf.ts";
import { prose, type Random } from "../inputs.ts";
import type { Context, Figures, Measurement } from "../scenario.ts";
import { ADMIN_TOKEN, CLI } from "../targets/sluice.ts";

const BASE = "/admin/projects/default/knowledge-bases/bench";
const USUAL_PARAGRAPHS = 200;

function paragraphs(random: Random, count: number, bytes: number): string[] {
  return Array.from({ length: count }, () => prose(random, bytes).replace(/\s+/g, " "));
}

const withHeadings = (texts: string[]): string[] =>
  texts.flatMap((text, at) => (at % 5 ? text : [`# Part ${at}`, text]));

const FILES: Record<string, (texts: string[]) => string | Uint8Array> = {
  md: (texts) => withHeadings(texts).join("\n\n"),
  txt: (texts) => texts.join("\n\n"),
  html: (texts) => texts.map((text, at) => `${at % 5 ? "" : `<h2>Part ${at}</h2>`}<p>${Bun.escapeHTML(text)}`).join(""),
  pdf: (texts) =>
    buildPdf(
      Array.from({ length: texts.length / 5 }, (_, page) =>
        texts
          .slice(5 * page, 5 * page + 5)
          .join(" ")
          .replace(/[^ -~]/g, "")
          .replace(/(.{90,}?) /g, "$1\n"),
      ),
    ),
  docx: (texts) => buildDocx(withHeadings(texts)),
  csv: (texts) => `id,note\n${texts.map((text, at) => `${at},"${text.replaceAll('"', '""')}"`).join("\n")}`,
  jsonl: (texts) => texts.map((text, id) => JSON.stringify({ id, text })).join("\n"),
};

async function timeEachType({ mock, random, startGateway }: Context): Promise<Figures> {
  const gateway = await startGateway(mock.config({}));
  await gateway.admin(BASE, { method: "PUT" });
  const figures: Figures = {};
  for (const [extension, build] of Object.entries(FILES)) {
    // The first file of a type also loads its library.
    for (const [size, scale] of Object.entries({ first: 1, usual: 1, tenfold: 10 })) {
      const body = build(paragraphs(random, USUAL_PARAGRAPHS * scale, 500));
      const start = performance.now();
      await gateway.admin(`${BASE}/documents/${size}.${extension}`, { method: "PUT", body });
      figures[`${extension}_${size}_ms`] = performance.now() - start;
    }
  }
  return figures;
}

async function timeFolder({ mock, quick, random, dir, startGateway }: Context): Promise<Figures> {
  const gateway = await startGateway(mock.config({}));
  const texts = paragraphs(random, quick ? 500 : 5000, 1500);
  for (const [at, text] of texts.entries()) await Bun.write(join(dir, `docs/${at}.md`), text);
  const flags = ["--project", "default", "--admin-url", gateway.adminUrl, "--token", ADMIN_TOKEN];
  const add = async (expected: string): Promise<number> => {
    const start = performance.now();
    const said = await Bun.$`${process.execPath} ${CLI} kb add bench ${join(dir, "docs")} ${flags}`.text();
    if (!said.includes(`${texts.length} ${expected}`)) throw new Error(said);
    return performance.now() - start;
  };
  return { files: texts.length, add_ms: await add("added"), unchanged_ms: await add("unchanged") };
}

export default [
  {
    name: "ingest-types",
    description: "from upload to searchable by keyword, for each file type with 100 kB and 1 MB of text",
    measure: timeEachType,
  },
  { name: "ingest-folder", description: "`kb add` of a folder of files of 1.5 kB, by keyword", measure: timeFolder },
] satisfies Measurement[];
