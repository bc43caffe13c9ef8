import { isDeepStrictEqual } from "node:util";
import { type ArtifactUpdate, updated } from "../../protocol/artifacts.js";
import type { Artifact, Part } from "../../protocol/types.js";

/** The update that takes an artifact from what was relayed to what a whole Task shows, if they differ. */
export function difference(known: Artifact | undefined, shown: Artifact): ArtifactUpdate | undefined {
  const added = known && addedTo(joinedParts(known), joinedParts(shown));
  if (!added) return { artifact: shown };
  return added.length > 0 ? { artifact: { ...shown, parts: added }, append: true } : undefined;
}

/** Some agents keep each chunk of a text as a part, and some join them. */
function joinedParts({ artifactId, parts }: Artifact): Part[] {
  const whole: Artifact = { artifactId, parts: [] };
  for (const part of parts) updated(whole, { artifact: { artifactId, parts: [part] }, append: true });
  return whole.parts;
}

/** What follows `before` in `after`, or nothing where `after` does not begin with it. */
function addedTo(before: Part[], after: Part[]): Part[] | undefined {
  const differs = before.findIndex((part, index) => !isDeepStrictEqual(part, after[index]));
  if (differs < 0) return after.slice(before.length);
  const [old, grown] = [before[differs] as Part, after[differs]];
  if (differs < before.length - 1 || old.text === undefined || old.metadata || !grown?.text?.startsWith(old.text)) {
    return undefined;
  }
  return [{ ...grown, text: grown.text.slice(old.text.length) }, ...after.slice(before.length)];
}
