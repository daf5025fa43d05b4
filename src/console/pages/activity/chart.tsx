import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Activity, Tally } from "../../../telemetry/history.ts";
import { clock, figure } from "../../format.ts";

export interface Series {
  label: string;
  /** Any CSS colour. */
  colour: string;
  read(tally: Tally): number | null;
}

export interface ChartProps {
  title: string;
  activity: Activity;
  series: Series[];
  /** Series that do not add up are drawn as lines, in this unit; others as stacked bars. */
  lineUnit?: (value: number) => string;
  /** Shown when the period holds nothing. */
  blank: string;
}

/** The top of the scale: 2, 4, 6, 8 or 10 times a power of ten, so that its half is round too. */
function scaleFor(largest: number): number {
  const unit = 2 * 10 ** Math.floor(Math.log10(largest / 2));
  const top = Math.ceil(largest / unit) * unit;
  return Number(top.toPrecision(3));
}

function barsOf(values: number[], floors: number[], top: number): string {
  const bar = (value: number, x: number): string =>
    value > 0 ? `M${x + 0.12},${1 - (floors[x] as number) / top}v${-value / top}h0.76v${value / top}z` : "";
  return values.map(bar).join("");
}

/** A gap breaks the line; a point on its own shows as a dot. */
function lineOf(values: (number | null)[], top: number): string {
  const piece = (value: number | null, x: number): string =>
    value === null ? "" : `${typeof values[x - 1] === "number" ? "L" : "M"}${x + 0.5},${1 - value / top}h0.001`;
  return values.map(piece).join("");
}

/** The legend holds the period's figures, or those of the point under the pointer or chosen by the arrow keys. */
export function Chart({ title, activity, series, lineUnit, blank }: ChartProps): JSX.Element {
  const { points, total, step_secs: step } = activity;
  const [chosen, setChosen] = useState<number>();
  const point = chosen === undefined ? undefined : points[chosen];
  const columns = points.map((each) => series.map(({ read }) => read(each) ?? 0));
  const heightsUpTo = (end: number): number[] =>
    columns.map((column) => column.slice(0, end).reduce((sum, value) => sum + value, 0));
  const largest = Math.max(...(lineUnit ? columns.flat() : heightsUpTo(series.length)));
  const top = scaleFor(lineUnit ? largest || 2 : Math.max(largest, 2));
  const choose = (index: number): void => setChosen(Math.min(Math.max(index, 0), points.length - 1));
  const shown = (value: number | null): string => (value === null ? "–" : (lineUnit ?? figure)(value));

  function onKeyDown({ key }: KeyboardEvent): void {
    if (key === "ArrowLeft") choose((chosen ?? points.length) - 1);
    if (key === "ArrowRight") choose((chosen ?? -1) + 1);
  }

  return (
    <section class="card chart" aria-label={title}>
      <header class="heading">
        <h2>{title}</h2>
        <span class="small muted">{point ? clock(point.at) : lineUnit ? "in ms" : `${step} s a bar`}</span>
      </header>
      <dl class="chart-legend">
        {series.map(({ label, colour, read }) => (
          <div key={label} style={{ "--colour": colour }}>
            <dt title={label}>{label}</dt>
            <dd>{shown(read(point ?? total))}</dd>
          </div>
        ))}
      </dl>
      <div class="chart-plot">
        <div class="chart-scale" aria-hidden="true">
          {[top, top / 2, 0].map((value, index) => (
            <span key={index}>{largest > 0 || value === 0 ? figure(value) : ""}</span>
          ))}
        </div>
        <svg
          viewBox={`0 0 ${points.length} 1`}
          preserveAspectRatio="none"
          role="img"
          aria-label={`${title} over time; the arrow keys choose a moment`}
          tabindex={0}
          onKeyDown={onKeyDown}
          onPointerMove={({ clientX, currentTarget }) => {
            const { left, width } = currentTarget.getBoundingClientRect();
            choose(Math.floor(((clientX - left) / width) * points.length));
          }}
          onPointerLeave={() => setChosen(undefined)}
          onBlur={() => setChosen(undefined)}
        >
          <path class="chart-grid" d={[0, 0.5, 1].map((y) => `M0,${y}h${points.length}`).join("")} />
          {point && <rect class="chart-cursor" x={chosen} y={0} width={1} height={1} />}
          {series.map(({ label, colour, read }, index) => {
            const values = points.map(read);
            const shape = lineUnit ? lineOf(values, top) : barsOf(values.map(Number), heightsUpTo(index), top);
            return (
              <path
                key={label}
                class={lineUnit ? "chart-line" : "chart-bars"}
                style={{ "--colour": colour }}
                d={shape}
              />
            );
          })}
        </svg>
        {largest === 0 && <p class="chart-blank small muted">{blank}</p>}
        <div class="chart-times" aria-hidden="true">
          <span>{(step * points.length) / 60} min ago</span>
          <span>now</span>
        </div>
      </div>
    </section>
  );
}
