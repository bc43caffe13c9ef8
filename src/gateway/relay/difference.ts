import { isDeepStrictEqual } from "node:util";
import { type ArtifactUpdate, updated } from "../../protocol/artifacts.js";
import type { Artifact, Part } from "../../protocol/types.js";

/** Returns the update that turns the artifact relayed so far into the one in a Task snapshot, if they differ. */
export function difference(known: Artifact | undefined, shown: Artifact): ArtifactUpdate | undefined {
  const added = known && addedTo(joinedParts(known), joinedParts(shown));
  if (!added) return { artifact: shown };
  return added.length > 0 ? { artifact: { ...shown, parts: added }, append: true } : undefined;
}

/** Joins adjacent text parts before comparing, since some agents store each chunk as a part and others join them. */
function joinedParts({ artifactId, parts }: Artifact): Part[] {
  const whole: Artifact = { artifactId, parts: [] };
  for (const part of parts) updated(whole, { artifact: { artifactId, parts: [part] }, append: true });
  return whole.parts;
}

/** Returns what `after` appends to `before`, or undefined if `after` does not start with `before`. */
function addedTo(before: Part[], after: Part[]): Part[] | undefined {
  const differs = before.findIndex((part, index) => !isDeepStrictEqual(part, after[index]));
  if (differs < 0) return after.slice(before.length);
  const [old, grown] = [before[differs] as Part, after[differs]];
  if (differs < before.length - 1 || old.text === undefined || old.metadata || !grown?.text?.startsWith(old.text)) {
    return undefined;
  }
  return [{ ...grown, text: grown.text.slice(old.text.length) }, ...after.slice(before.length)];
}
