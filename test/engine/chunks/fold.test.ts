import fc from "fast-check";
import { expect, test } from "vitest";
import { Secrets } from "../../../src/engine/run/secrets.js";
import { FoldingList, pack, unfold } from "../../../src/store/chunks/fold.js";
import { SCALE, SEED } from "../../support/fuzz.js";

const chunk = (text, event, artifactId = "answer") => ({
  event,
  artifact: { artifactId, parts: [{ text }] },
  append: true,
});

function folded(entries) {
  const list = new FoldingList();
  for (const entry of entries) list.add(entry);
  return list.entries;
}

const unfolded = (entries) => entries.flatMap((entry) => unfold(entry));

/** Chunks that are committed together. Some are long or many enough to fill a folded entry. */
const commit = fc.record({
  artifactId: fc.constantFrom("answer", "answer", "answer", "notes"),
  texts: fc.oneof(
    { weight: 8, arbitrary: fc.array(fc.string({ unit: "grapheme", maxLength: 40 }), { minLength: 1 }) },
    { weight: 1, arbitrary: fc.integer({ min: 300, max: 1100 }).map((count) => Array(count).fill("ab")) },
    { weight: 1, arbitrary: fc.constant(Array(3).fill("x".repeat(25_000))) },
  ),
});

test("chunks come back as they were, however they were grouped into commits and whenever they were read", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(commit, fc.boolean())), (commits) => {
      const [sent, own, remote] = [[], new FoldingList(), new FoldingList()];
      for (const [{ artifactId, texts }, isRead] of commits) {
        const chunks = texts.map((text, index) => chunk(text, sent.length + index + 1, artifactId));
        sent.push(...chunks);
        const entries = folded(chunks);
        for (const packed of JSON.parse(JSON.stringify(pack(own.last, entries)))) remote.addPacked(packed);
        for (const entry of entries) own.add(entry);
        if (isRead) expect(remote.entries).toEqual(own.entries);
      }
      expect(unfolded(own.entries)).toEqual(sent);
      expect(unfolded(remote.entries)).toEqual(sent);
    }),
    { seed: SEED, numRuns: 60 * SCALE },
  );
});

test("redacting one of several folded chunks leaves the others as they were", () => {
  const secrets = new Secrets();
  secrets.add("hunter2");
  const entries = folded([chunk("The key ", 1), chunk("is hunter2", 2), chunk(", I think", 3)]);
  expect(unfolded(secrets.redactStep({ task: {}, entries }).entries)).toEqual([
    chunk("The key ", 1),
    chunk("is [credential]", 2),
    chunk(", I think", 3),
  ]);
});
