import type { ComponentChildren } from "preact";
import { shortId } from "../format.js";
import type { Selection } from "./bulk.js";

export interface TableProps<Row> {
  rows: readonly Row[];
  keyOf(row: Row): string;
  /** Each column's cell, by heading. The heading "Actions" is hidden, and a column that is `false` is left out. */
  columns: Record<string, ((row: Row) => ComponentChildren) | false>;
  /** Shown in place of a table with no rows. */
  empty: ComponentChildren;
  /** Adds a checkbox to each row. A row is selected by its key. */
  selection?: Selection | false;
}

/** On a narrow screen each row becomes a block, with its cells named by `data-label`. */
export function Table<Row>({ rows, keyOf, columns, empty, selection }: TableProps<Row>) {
  if (rows.length === 0) return <>{empty}</>;
  const shown = Object.entries(columns).flatMap(([name, cell]) => (cell ? { name, cell } : []));
  return (
    <table>
      <thead>
        <tr>
          {selection && (
            <th scope="col" class="select">
              <Checkbox label="Select all shown" ids={rows.map(keyOf)} selection={selection} />
            </th>
          )}
          {shown.map(({ name }) => (
            <th key={name} scope="col">
              <span class={name === "Actions" ? "visually-hidden" : undefined}>{name}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {selection && (
              <td class="select" data-label="Select">
                <Checkbox label={`Select ${shortId(keyOf(row))}`} ids={[keyOf(row)]} selection={selection} />
              </td>
            )}
            {shown.map(({ name, cell }) => (
              <td key={name} data-label={name}>
                <div>{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Checkbox({ label, ids, selection }: { label: string; ids: string[]; selection: Selection }) {
  const checked = ids.every((id) => selection.ids.includes(id));
  const others = () => selection.ids.filter((id) => !ids.includes(id));
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={checked}
      onChange={() => selection.set(checked ? others() : [...others(), ...ids])}
    />
  );
}
