import { Button } from "@openai/apps-sdk-ui/components/Button";
import { type ReactNode, useState } from "react";
import type { z } from "zod";
import { readPage } from "../api/client.ts";
import { useLoad } from "../api/hooks.ts";
import { Await, Empty } from "./layout.tsx";

const ROWS_A_PAGE = 20;

export interface Column<T> {
  /** Left out for the column of buttons. */
  title?: string;
  cell: (row: T) => ReactNode;
  /** Aligned to the end, as numbers are. */
  end?: boolean;
}

interface TableProps<T> {
  label: string;
  /** The first names its row. */
  columns: Column<T>[];
  empty: ReactNode;
}

function idOf(row: object): string | undefined {
  return "id" in row ? String(row.id) : undefined;
}

function Rows<T extends object>({ label, columns, rows, empty }: TableProps<T> & { rows: T[] }): ReactNode {
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  return (
    <table aria-label={label} className="records">
      <thead>
        <tr>
          {columns.map(({ title, end }) => (
            <th key={title ?? ""} scope="col" data-end={end}>
              {title ?? <span className="sr-only">Actions</span>}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, position) => (
          <tr key={idOf(row) ?? position}>
            {columns.map(({ title, cell, end }, index) =>
              index === 0
                ? <th key={index} scope="row" className="lg:min-w-36">{cell(row)}</th>
                : <td key={index} data-label={title} data-end={end}>{cell(row)}</td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface PagerProps {
  label: string;
  page: number;
  more: boolean;
  onTurn: (page: number) => void;
}

function Pager({ label, page, more, onTurn }: PagerProps): ReactNode {
  if (page === 0 && !more) return null;
  // Not `disabled`, which would drop the keyboard's focus on reaching either end.
  const turn = (name: string, to: number, possible: boolean): ReactNode => (
    <Button
      color="secondary"
      variant="outline"
      size="sm"
      className="aria-disabled:pointer-events-none aria-disabled:opacity-40"
      aria-disabled={!possible}
      onClick={() => possible && onTurn(to)}
    >
      {name}
    </Button>
  );
  return (
    <nav
      aria-label={`Pages of ${label}`}
      className="flex items-center gap-2 border-t border-subtle px-5 py-3"
    >
      <p aria-live="polite" className="flex-1 text-sm text-secondary">Page {page + 1}</p>
      {turn("Previous", page - 1, page > 0)}
      {turn("Next", page + 1, more)}
    </nav>
  );
}

/** A list that is already in hand, a page at a time. */
export function Table<T extends object>({ rows, ...table }: TableProps<T> & { rows: T[] }): ReactNode {
  const [wanted, setWanted] = useState(0);
  const last = Math.max(0, Math.ceil(rows.length / ROWS_A_PAGE) - 1);
  const page = Math.min(wanted, last);
  return (
    <>
      <Rows {...table} rows={rows.slice(page * ROWS_A_PAGE, (page + 1) * ROWS_A_PAGE)} />
      <Pager label={table.label} page={page} more={page < last} onTurn={setWanted} />
    </>
  );
}

interface RemoteProps<T> {
  path: string;
  item: z.ZodType<T>;
  everyMs?: number;
}

interface RemoteListProps<T> extends RemoteProps<T> {
  label: string;
  empty: ReactNode;
  perPage?: number;
  children: (items: T[]) => ReactNode;
}

/** A list that the server hands out a page at a time. Give it a `key` where its path can change. */
export function RemoteList<T>(
  { path, item, everyMs, label, empty, perPage = ROWS_A_PAGE, children }: RemoteListProps<T>,
): ReactNode {
  const [trail, setTrail] = useState<string[]>([]);
  const load = async (): Promise<{ items: T[]; cursor?: string; trail: string[] }> => ({
    ...await readPage(path, item, perPage, trail.at(-1)),
    trail,
  });
  return (
    <Await loaded={useLoad(load, trail.join(), everyMs)}>
      {({ items, cursor, trail: shown }) => (
        <>
          {items.length > 0 ? children(items) : (
            <Empty>
              {cursor
                ? "None so far. Next looks further back."
                : shown.length > 0
                ? "There are no more."
                : empty}
            </Empty>
          )}
          <Pager
            label={label}
            page={shown.length}
            more={cursor !== undefined}
            onTurn={(page) => setTrail([...shown, cursor ?? ""].slice(0, page))}
          />
        </>
      )}
    </Await>
  );
}

/** `order` sorts the rows of each page. */
export function RemoteTable<T extends object>(
  { order, ...props }: TableProps<T> & RemoteProps<T> & { order?: (a: T, b: T) => number },
): ReactNode {
  return (
    <RemoteList {...props}>
      {(rows) => <Rows {...props} rows={order ? rows.toSorted(order) : rows} />}
    </RemoteList>
  );
}
