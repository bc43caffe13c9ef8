import { diffArrays } from "diff";
import { pretty } from "../format.js";
import { Text } from "./text.js";

interface Line {
  before?: string | undefined;
  after?: string | undefined;
  changed: boolean;
}

/** Past this many changed lines, the two sides are shown whole and not lined up. */
const MAX_EDITS = 1000;

const linesOf = (value: unknown) => (value === undefined ? [] : pretty(value).split("\n"));

function pairUp(before: string[], after: string[]): Line[] {
  const length = Math.max(before.length, after.length);
  return Array.from({ length }, (_, index) => ({ before: before[index], after: after[index], changed: true }));
}

function align(before: string[], after: string[]): Line[] {
  const runs = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!runs) return pairUp(before, after);
  return runs.flatMap(({ value, added, removed }, index) => {
    if (removed) return pairUp(value, runs[index + 1]?.added ? (runs[index + 1]?.value ?? []) : []);
    if (added) return runs[index - 1]?.removed ? [] : pairUp([], value);
    return value.map((line) => ({ before: line, after: line, changed: false }));
  });
}

function Side({ text, Mark }: { text: string | undefined; Mark: "del" | "ins" | undefined }) {
  if (text === undefined || !Mark) return <td>{text !== undefined && <Text>{text}</Text>}</td>;
  return (
    <td class={Mark === "del" ? "bad" : "good"}>
      <Mark>
        <Text>{text}</Text>
      </Mark>
    </td>
  );
}

/** Shows the old and new JSON value of each field, side by side. */
export const Diff = ({ fields }: { fields: { field: string; before?: unknown; after?: unknown }[] }) => (
  <table class="diff">
    <thead>
      <tr>
        <th scope="col">Pinned</th>
        <th scope="col">Now</th>
      </tr>
    </thead>
    {fields.map(({ field, before, after }) => (
      <tbody key={field}>
        <tr class="gap">
          <td colSpan={2}>
            <Text>{field}</Text>
          </td>
        </tr>
        {align(linesOf(before), linesOf(after)).map(({ before, after, changed }, index) => (
          <tr key={index}>
            <Side text={before} Mark={changed ? "del" : undefined} />
            <Side text={after} Mark={changed ? "ins" : undefined} />
          </tr>
        ))}
      </tbody>
    ))}
  </table>
);
