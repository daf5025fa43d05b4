import { join } from "node:path";
import { type AnyElysia, Elysia } from "elysia";

const SOURCES = join(import.meta.dir, "../../console");

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sluice</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="console.css">
<script type="module" src="console.js"></script>
<body></body>
</html>`;

let bundle: Promise<Bun.BuildOutput> | undefined;

/** Bundled on first use, so that a gateway whose console is never opened pays nothing for it. */
async function asset(extension: string): Promise<Response> {
  bundle ??= Bun.build({ entrypoints: [join(SOURCES, "main.tsx")], target: "browser", minify: true });
  const output = (await bundle).outputs.find(({ path }) => path.endsWith(extension))!;
  return new Response(output, { headers: { "content-type": output.type } });
}

export function consoleRoutes(): AnyElysia {
  return new Elysia()
    .get("/", () => new Response(PAGE, { headers: { "content-type": "text/html; charset=utf-8" } }))
    .get("/console.js", () => asset(".js"))
    .get("/console.css", () => asset(".css"))
    .get("/icon.svg", () => new Response(Bun.file(join(SOURCES, "icon.svg"))));
}
