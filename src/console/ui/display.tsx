import type { ComponentChildren, JSX } from "preact";

export type Tone = "neutral" | "info" | "good" | "warn" | "bad";

interface Toned {
  tone?: Tone;
  children: ComponentChildren;
}

interface Titled {
  title: string;
  /** A sentence under the title. */
  lead?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, lead, actions, children }: Titled): JSX.Element {
  return (
    <>
      <header class="heading">
        <div>
          <h1>{title}</h1>
          {lead && <p class="muted">{lead}</p>}
        </div>
        <div class="row">{actions}</div>
      </header>
      {children}
    </>
  );
}

export function Card({ title, lead, actions, children }: Titled): JSX.Element {
  return (
    <section class="card stack" aria-label={title}>
      <header class="heading">
        <div>
          <h2>{title}</h2>
          {lead && <p class="muted small">{lead}</p>}
        </div>
        <div class="row">{actions}</div>
      </header>
      {children}
    </section>
  );
}

export function Badge({ tone = "neutral", children }: Toned): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Notice({ tone = "info", children }: Toned): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function ErrorNotice({ error }: { error: Error | undefined }): JSX.Element | null {
  return error ? <Notice tone="bad">{error.message}</Notice> : null;
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <div class="muted">{children}</div>}
    </div>
  );
}

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** Right-aligned, for figures and buttons. */
  end?: boolean;
}

export interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  rowKey?(row: Row): string | number;
}

export function Table<Row>({ label, columns, rows, rowKey }: TableProps<Row>): JSX.Element {
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          {columns.map(({ title, end }) => (
            <th key={title} scope="col" class={end ? "end" : undefined}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={rowKey?.(row) ?? index}>
            {columns.map(({ title, cell, end }) => (
              <td key={title} class={end ? "end" : undefined}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
