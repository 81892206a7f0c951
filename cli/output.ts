import { Failure } from "../common/errors.ts";
import { writeAll } from "../common/runtime/stdio.ts";

/** What a command has to say, in both of its forms. */
export interface Output {
  json: object;
  text: string;
  /** Advice for a person. It goes to stderr, so that `text` can be piped or saved. */
  note?: string;
  failed?: boolean;
}

type Cell = string | number | undefined;

/** Names and messages come from users and upstreams, and must not be able to steer a terminal. */
export function plain(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");
}

export function table<Row>(rows: Row[], columns: Record<string, (row: Row) => Cell>): string {
  const cells = rows.map((row) => Object.values(columns).map((cell) => plain(String(cell(row) ?? "-"))));
  const lines = [Object.keys(columns).map((title) => title.toUpperCase()), ...cells];
  const widths = Object.keys(columns).map((_, column) =>
    lines.reduce((width, line) => Math.max(width, line[column]?.length ?? 0), 0)
  );
  return lines.map((line) =>
    line.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ").trimEnd()
  )
    .join("\n");
}

export function shortTime(iso: string | undefined): string | undefined {
  return iso && `${iso.slice(0, 16)}Z`;
}

function write(stream: "stdout" | "stderr", text: string | undefined): void {
  if (text) writeAll(stream, `${text}\n`);
}

export function render({ json, text }: Output, asJson: boolean): string {
  return asJson ? JSON.stringify(json, null, 2) : text;
}

/** Returns the exit code. */
export function print(output: Output, asJson = false): number {
  write("stdout", render(output, asJson));
  if (!asJson) write("stderr", output.note);
  return output.failed ? 1 : 0;
}

/** Returns the exit code. Anything but an expected failure is left to crash with its stack. */
export function printFailure(error: unknown, asJson: boolean): number {
  if (!(error instanceof Failure)) throw error;
  const { code, message } = error;
  print({ json: { error: { code, message } }, text: "", note: message }, asJson);
  return code === "invalid_arguments" ? 2 : 1;
}
