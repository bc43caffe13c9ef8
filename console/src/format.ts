// Shared, because creating a formatter is far slower than using one.
const NUMBER = new Intl.NumberFormat("en");
const DATE_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const number = (value: number): string => NUMBER.format(value);

export const plural = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

export const unitOf = (ms: number) => UNITS.find(([, size]) => ms >= size) ?? (["ms", 1] as const);

export function duration(ms: number): string {
  const [unit, size] = unitOf(ms);
  const amount = Math.max(ms, 0) / size;
  return `${amount < 10 ? Number(amount.toFixed(1)) : Math.round(amount)} ${unit}`;
}

export function relative(time: string | number): string {
  const ms = Date.now() - new Date(time).getTime();
  const [unit, size] = unitOf(Math.abs(ms));
  if (unit === "ms") return "just now";
  const amount = `${Math.floor(Math.abs(ms) / size)} ${unit}`;
  return ms > 0 ? `${amount} ago` : `in ${amount}`;
}

export const dateTime = (time: string | number): string => DATE_TIME.format(new Date(time));

/** Keeps the end of an id, because ids begin with a timestamp and so their beginnings look alike. */
export const shortId = (id: string): string => id.slice(-8);

/** Turns `failed_before_effect` into "Failed before effect". */
export const sentence = (name: string): string =>
  name
    .replaceAll("_", " ")
    .toLowerCase()
    .replace(/^./, (first) => first.toUpperCase());

export const pretty = (value: unknown): string => JSON.stringify(value ?? null, null, 2);
