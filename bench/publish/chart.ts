import type { Row } from "../report.ts";
import type { TargetName } from "../scenario.ts";
import { number } from "./markdown.ts";

const LABELS: Partial<Record<TargetName, string>> = {
  floor: "Bare floor",
  sluice: "Sluice",
  portkey: "Portkey on Bun",
  litellm: "LiteLLM",
};
const [WIDTH, MARGIN, BARS_LEFT, LONGEST_BAR, LINE] = [720, 20, 135, 505, 20];
// It brings its own background, so it is readable even where a page's theme is not the system's.
const STYLE = `
text { font: 13px system-ui, sans-serif; fill: #1f2328 } .title { font-weight: 600 }
.page { fill: #fff } .bar { fill: #8c959f } .sluice { fill: #0969da }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .page { fill: #0d1117 } .bar { fill: #6e7681 } .sluice { fill: #4493f8 }
}`;

function text(x: number, y: number, content: string, className: string = "label"): string {
  return `<text x="${x}" y="${y}" class="${className}">${Bun.escapeHTML(content)}</text>`;
}

export function chart(rows: Row[]): string {
  const title = "Requests per second on one core. Each group has its own scale.";
  let y = MARGIN + 10;
  const shapes = [text(MARGIN, y, title)];
  for (const { name, description, results } of rows) {
    const bars = Object.entries(LABELS).flatMap(([target, label]) => {
      const rate = results.find((result) => result.target === target)?.figures.requests_per_s;
      return rate ? [{ target, label, rate }] : [];
    });
    const most = Math.max(...bars.map(({ rate }) => rate));
    const heading = `${name}: ${description}`;
    shapes.push(
      text(
        MARGIN,
        (y += LINE * 1.6),
        heading.length > 85 ? `${name}: ${description.split("; ").at(-1)}` : heading,
        "title",
      ),
    );
    for (const { target, label, rate } of bars) {
      const width = Math.max(1, Math.round((LONGEST_BAR * rate) / most));
      y += LINE;
      shapes.push(
        text(MARGIN, y, label),
        `<rect x="${BARS_LEFT}" y="${y - 12}" width="${width}" height="14" class="bar ${target}"/>`,
        text(BARS_LEFT + width + 6, y, number(rate)),
      );
    }
  }
  const size = `width="${WIDTH}" height="${y + MARGIN}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${WIDTH} ${y + MARGIN}" role="img">
<title>${title}</title>
<style>${STYLE}
</style>
<rect ${size} rx="8" class="page"/>
${shapes.join("\n")}
</svg>
`;
}
