/** Schemas of single values. Each also accepts text, since a value may be quoted or come from the environment. */
import { resolve } from "node:path";
import { z } from "zod";

/** A whole number, written bare or with one of `units`. */
function quantity(units: Record<string, number>, expected: string) {
  const scales = new Map(Object.entries({ "": 1, ...units }));
  return z.union([z.number(), z.string()], expected).transform((value, context) => {
    // A fraction needs a unit: a bare 1.000 is one to some readers and a thousand to others.
    const [, amount, unit = ""] = /^(\d+|\d+\.\d+(?= *[a-z])) *([a-z]*)$/i.exec(String(value).trim()) ?? [];
    const result = Math.round(Number(amount) * (scales.get(unit) ?? Number.NaN));
    if (Number.isSafeInteger(result)) return result;
    context.addIssue(`${expected}, not ${JSON.stringify(value)}`);
    return z.NEVER;
  });
}

/** A length of time, parsed to milliseconds: `250`, `"30s"`, `"15m"`, `"7d"`. */
export const duration = quantity(
  { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 },
  "must be milliseconds, or a number with ms, s, m, h or d, such as 30s",
);

/** An amount of data, parsed to bytes: `4096`, `"64KiB"`, `"32MiB"`, `"10MB"`. */
export const size = quantity(
  { B: 1, kB: 1e3, KB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40 },
  "must be bytes, or a number with KiB, MiB, GiB, kB, MB or GB, such as 32MiB",
);

/** A whole number, zero or more. */
export const integer = quantity({}, "must be a whole number in plain digits, such as 1000");

/** `true` or `false`, which may also be written yes and no, on and off, or 1 and 0. */
export const flag = z.union([z.boolean(), z.stringbool()], "must be true or false");

/** Rejects zero, for a quantity that cannot be switched off. */
export const positive = (schema: typeof integer) => schema.refine((value) => value > 0, "must be more than 0");

/** A duration for a timer. Node fires a timer immediately if its delay is above about 24 days. */
export const interval = duration.refine((value) => value <= 24 * 86_400_000, "must be 24d or less");

const DATE = "must be a date, or a date and time with its zone, such as 2030-01-31 or 2030-01-31T00:00:00Z";

/** Converts the date formats of YAML, RFC 3339, PostgreSQL and `date` to ISO 8601. */
const toIso = (value: string) =>
  value
    .trim()
    .toUpperCase()
    .replace(/^([\d-]{10}) +/, "$1T")
    .replace(/ *(Z|UTC|GMT)$/, "Z")
    .replace(/(T[\d:.]+) *([+-]\d\d):?(\d\d)?$/, (_, time, hours, minutes = "00") => `${time}${hours}:${minutes}`)
    .replace(/(T\d\d:\d\d)(?=[Z+-])/, "$1:00");

/** A time, parsed to milliseconds since the epoch. A date alone means midnight UTC, and a time of day needs a zone. */
export const timestamp = z
  .union([z.date(), z.int().min(1e12), z.string().transform(toIso)], DATE)
  .pipe(z.union([z.date(), z.number(), z.iso.date(), z.iso.datetime({ offset: true })], DATE))
  .transform((date) => new Date(date).getTime());

export const text = z.string().min(1, "must not be empty");

/** A function, which only a program can pass. */
export const callable = <Fn>(message = "must be a function") =>
  z.custom<Fn>((value) => typeof value === "function", message);

/** An http or https URL with no credentials, query or fragment. */
export const httpUrl = z.string().transform((value, context) => {
  const url = URL.parse(value);
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname) return url;
  context.addIssue("must be an http:// or https:// URL with no credentials, query or fragment");
  return z.NEVER;
});

/** An object whose keys all have defaults, so that it may itself be left out. */
export const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape).prefault({} as z.input<z.ZodObject<Shape, z.core.$strict>>);

/** The schema of a path, which is made absolute against `directory`. */
export const pathIn = (directory: string) => text.transform((value) => resolve(directory, value));

export type PathSchema = ReturnType<typeof pathIn>;
