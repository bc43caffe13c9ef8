const circle = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  overview: "M3 13V8M8 13V3M13 13V6",
  approvals: `${circle(8, 8, 6)}M5.5 8.2l1.8 1.8 3.2-3.6`,
  attention: "M8 2.5l6 11H2zM8 6.5v3M8 11.5h.01",
  tasks: "M6 4h8M6 8h8M6 12h8M2.5 4h.1M2.5 8h.1M2.5 12h.1",
  playground: "M4.5 3v10l8.5-5z",
  decisions: "M8 2l5 2v4c0 3-2 5-5 6-3-1-5-3-5-6V4z",
  peers: `${circle(4, 8, 2)}${circle(12, 4, 2)}${circle(12, 12, 2)}M6 7l4-2M6 9l4 2`,
  webhooks: "M14 2L2 7l5 2 2 5zM14 2L7 9",
  keys: `${circle(5, 11, 3)}M7.2 8.8L14 2M11.5 4.5l2 2`,
  controls: `${circle(8, 8, 6)}M3.8 3.8l8.4 8.4`,
  audit: "M4 2h8v12H4zM6.5 5.5h3M6.5 8h3M6.5 10.5h1.5",
  theme: "M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7z",
  out: "M6 2.5H3v11h3M10.5 5l3 3-3 3M13.5 8h-7",
  message: "M2.5 3h11v8H7l-3 2.5V11H2.5z",
  step: "M3.5 8.5l3 3 6-7",
  effect: "M9 2L3.5 9H8l-1 5 5.5-7H8z",
  artifact: "M4 2h5l3 3v9H4zM9 2v3h3",
  time: `${circle(8, 8, 6)}M8 4.5V8l2.2 1.5`,
  status: circle(8, 8, 2),
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class="glyph" viewBox="0 0 16 16" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
