/** A chart over the overview's buckets: stacked bars, or marks that overlap. */
import { useState } from "preact/hooks";

export interface Series {
  name: string;
  /** Names a colour in the style sheet. */
  colour: string;
  values: (number | undefined)[];
}

export interface ChartProps {
  /** What a screen reader says in place of the picture. */
  summary: string;
  series: Series[];
  stacked?: boolean;
  /** The label of each bucket. */
  times: string[];
  /** How many buckets at the start have not been counted. */
  unread: number;
  format(value: number): string;
  /** The size of the unit that `format` uses for a value. The scale's labels are round numbers in that unit. */
  unitOf?(value: number): number;
}

/** Rounds a value up to a round number whose half is also round. */
function ceiling(value: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return (
    ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((step) => step * power >= Math.max(value, 1) && (step * power) % 2 === 0) ??
      10) * power
  );
}

export function Chart({ summary, series, stacked, times, unread, format, unitOf = () => 1 }: ChartProps) {
  const [pointed, point] = useState<number>();
  const columns = times.map((_, index) => series.map(({ values }) => values[index] ?? 0));
  const most = Math.max(
    ...columns.map((values) => (stacked ? values.reduce((a, b) => a + b, 0) : Math.max(...values))),
  );
  const top = ceiling(most / unitOf(most)) * unitOf(most);
  return (
    <div class="chart">
      <div class="plot" role="img" aria-label={summary} onPointerLeave={() => point(undefined)}>
        <div class="scale">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{format(value)}</span>
          ))}
        </div>
        <div class={stacked ? "columns stacked" : "columns"}>
          {times.map((_, index) => (
            <div key={index} class={index < unread ? "unread" : undefined} onPointerEnter={() => point(index)}>
              {series.map(({ name, colour, values }) => {
                const value = values[index];
                const shown = stacked ? value : value !== undefined;
                return shown ? (
                  <i key={name} class={colour} style={{ height: `${((value ?? 0) / top) * 100}%` }} />
                ) : null;
              })}
            </div>
          ))}
        </div>
        <div class="times">
          {[0, times.length / 2, times.length - 1].map((index) => (
            <span key={index}>{times[index]}</span>
          ))}
        </div>
      </div>
      <ul class="legend">
        {series.map(({ name, colour, values }) => {
          const value = pointed === undefined ? undefined : values[pointed];
          return (
            <li key={name}>
              <i class={`swatch ${colour}`} /> {name} {value !== undefined && <strong>{format(value)}</strong>}
            </li>
          );
        })}
        {pointed !== undefined && <li>{times[pointed]}</li>}
      </ul>
    </div>
  );
}
