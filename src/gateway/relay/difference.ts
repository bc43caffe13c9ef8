import { isDeepStrictEqual } from "node:util";
import { type ArtifactUpdate, applyToArtifact } from "../../protocol/artifacts.js";
import type { Artifact, Part } from "../../protocol/types.js";

/** Returns the update that turns the artifact relayed so far into the one in a Task snapshot, if they differ. */
export function diffArtifact(known: Artifact | undefined, snapshot: Artifact): ArtifactUpdate | undefined {
  const added = known && appendedParts(joinedParts(known), joinedParts(snapshot));
  if (!added) return { artifact: snapshot };
  return added.length > 0 ? { artifact: { ...snapshot, parts: added }, append: true } : undefined;
}

/** Joins adjacent text parts before comparing, since some agents store each chunk as a part and others join them. */
function joinedParts({ artifactId, parts }: Artifact): Part[] {
  const whole: Artifact = { artifactId, parts: [] };
  for (const part of parts) applyToArtifact(whole, { artifact: { artifactId, parts: [part] }, append: true });
  return whole.parts;
}

/** Returns what `after` appends to `before`, or undefined if `after` does not start with `before`. */
function appendedParts(before: Part[], after: Part[]): Part[] | undefined {
  const differs = before.findIndex((part, index) => !isDeepStrictEqual(part, after[index]));
  if (differs < 0) return after.slice(before.length);
  const [old, grown] = [before[differs] as Part, after[differs]];
  if (differs < before.length - 1 || old.metadata || grown?.metadata) return undefined;
  if (old.text === undefined || !grown?.text?.startsWith(old.text)) return undefined;
  return [{ ...grown, text: grown.text.slice(old.text.length) }, ...after.slice(before.length)];
}
