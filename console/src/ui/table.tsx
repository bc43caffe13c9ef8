import type { ComponentChildren } from "preact";

export interface TableProps<Row> {
  rows: readonly Row[];
  keyOf(row: Row): string;
  /** By heading. The column named Actions has its heading hidden, and one that is `false` is left out. */
  columns: Record<string, ((row: Row) => ComponentChildren) | false>;
  /** Shown in place of a table with no rows. */
  empty: ComponentChildren;
}

/** On a narrow screen each row becomes a block, with its cells named by `data-label`. */
export function Table<Row>({ rows, keyOf, columns, empty }: TableProps<Row>) {
  if (rows.length === 0) return <>{empty}</>;
  const shown = Object.entries(columns).flatMap(([name, cell]) => (cell ? { name, cell } : []));
  return (
    <table>
      <thead>
        <tr>
          {shown.map(({ name }) => (
            <th key={name} scope="col">
              <span class={name === "Actions" ? "unseen" : undefined}>{name}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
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
