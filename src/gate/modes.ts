import { A2AError } from "../protocol/errors.js";
import { mediaRange } from "../protocol/media-types.js";
import type { Message, Part } from "../protocol/types.js";

export function checkInputModes(modes: readonly string[], message: Message): void {
  for (const [index, part] of message.parts.entries()) {
    const type = partMediaType(part);
    if (accepts(modes, type)) continue;
    const field = `message.parts[${index}].mediaType`;
    const problem = `${field} is ${JSON.stringify(type.slice(0, 100))}, and this skill takes ${modes.join(", ")}`;
    throw new A2AError("CONTENT_TYPE_NOT_SUPPORTED", problem, { field });
  }
}

export function checkOutputModes(modes: readonly string[], accepted: readonly string[] = []): void {
  if (accepted.length === 0 || accepted.some((type) => accepts(modes, type))) return;
  if (readsOnlyText(accepted) && accepts(modes, "application/json")) return;
  const field = "configuration.acceptedOutputModes";
  const problem = `${field} has none of the types that this skill returns: ${modes.join(", ")}`;
  throw new A2AError("CONTENT_TYPE_NOT_SUPPORTED", problem, { field });
}

/** Whether these `acceptedOutputModes` allow text and no JSON type. Such a caller gets data as text. */
export function readsOnlyText(accepted: readonly string[] | undefined): boolean {
  if (!accepted || accepts(accepted, "application/json")) return false;
  return accepts(accepted, "text/plain") && !accepted.some((type) => mediaRange(type).endsWith("+json"));
}

function partMediaType(part: Part): string {
  if (part.mediaType) return part.mediaType;
  if (part.text !== undefined) return "text/plain";
  return part.data === undefined ? "application/octet-stream" : "application/json";
}

/** Matches a media type, ignoring case and parameters. Either side may use `*`. */
export function accepts(modes: readonly string[], type: string): boolean {
  if (modes.includes(type)) return true;
  const wanted = splitMediaType(type);
  return modes.some((mode) =>
    splitMediaType(mode).every((half, at) => half === wanted[at] || half === "*" || wanted[at] === "*"),
  );
}

const splitMediaType = (mediaType: string) => mediaRange(mediaType).split("/", 2);
