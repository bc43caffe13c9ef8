/** Some agents and clients send a kind of content, such as "data", in place of a media type. */
const KINDS = new Map([
  ["json", "application/json"],
  ["data", "application/json"],
]);

/** A media type in lower case and without parameters. A bare name such as `text` becomes the range `text/*`. */
export function mediaRange(label: string): string {
  const essence = (label.split(";", 1)[0] as string).trim().toLowerCase();
  return essence.includes("/") ? essence : (KINDS.get(essence) ?? `${essence}/*`);
}
