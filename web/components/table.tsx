import type { ComponentChildren, VNode } from "preact";

export interface Column<Row> {
  title: ComponentChildren;
  cell: (row: Row, at: number) => ComponentChildren;
  /** "figure" is set to the right. "minor" is left out on a phone. */
  style?: "figure" | "minor" | "figure minor";
}

interface Props<Row> {
  name: string;
  rows: Row[];
  /** For a live table, so that a row keeps its element when others come or go. */
  keyOf?: (row: Row) => string;
  columns: (Column<Row> | false)[];
}

export function Table<Row>({ name, rows, keyOf, columns }: Props<Row>): VNode {
  const shown = columns.filter((column) => column !== false);
  return (
    <div class="table" tabIndex={0} role="group" aria-label={name}>
      <table>
        <thead>
          <tr>
            {shown.map(({ title, style }) => (
              <th class={style}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={keyOf?.(row) ?? at}>
              {shown.map(({ cell, style }) => (
                <td class={style}>{cell(row, at)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
