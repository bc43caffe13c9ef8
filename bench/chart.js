// Draws how many times better than the peer each judged line is, on a logarithmic scale, as SVG.
import { format } from "./report.js";

const [WIDTH, LABELS, TOP, ROW] = [900, 440, 56, 22];
const GRID = [0.25, 0.5, 1, 2, 4, 8, 16, 32, 64];
const COLOURS = { met: "#2f6f9f", MISSED: "#c2571a" };

const x = (times) =>
  Math.round(LABELS + ((WIDTH - LABELS - 40) * Math.log(times / GRID[0])) / Math.log(GRID.at(-1) / GRID[0]));
const text = (at, y, anchor, words) => `<text x="${at}" y="${y}" text-anchor="${anchor}">${words}</text>`;
const rule = (at, top, bottom, stroke, width = 1) =>
  `<path d="M${at} ${top}V${bottom}" stroke="${stroke}" stroke-width="${width}"/>`;

function bar({ work, against, atLeast, atMost, ratio, result }, index) {
  // Where less is better, as with a time, the ratio is turned over.
  const [times, target] = atLeast ? [ratio, atLeast] : [1 / ratio, 1 / atMost];
  const [left, right] = [x(1), x(times)].sort((a, b) => a - b);
  const y = TOP + index * ROW;
  return [
    text(LABELS - 8, y + 15, "end", `${work} <tspan fill="#666">(${against})</tspan>`),
    `<rect x="${left}" y="${y + 4}" width="${right - left}" height="14" fill="${COLOURS[result]}"/>`,
    rule(x(target), y + 1, y + 21, "#000", 2),
    text(Math.max(right, x(target)) + 6, y + 15, "start", `${format(times)}x`),
  ].join("");
}

export function chart(lines) {
  const bars = lines.filter(({ against, result }) => against?.startsWith("peer") && result in COLOURS);
  const bottom = TOP + bars.length * ROW;
  const title = "How many times better Legate is than the peer. A black mark is the target, and orange misses it.";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 12}" font-family="sans-serif" font-size="12">`,
    `<title>${title}</title>`,
    `<rect width="100%" height="100%" fill="#fff"/>`,
    text(WIDTH / 2, 20, "middle", title),
    ...GRID.map(
      (times) =>
        rule(x(times), TOP, bottom, times === 1 ? "#888" : "#e4e4e4") + text(x(times), TOP - 8, "middle", `${times}x`),
    ),
    ...bars.map(bar),
    "</svg>\n",
  ].join("\n");
}
