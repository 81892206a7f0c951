/** A manifest's text as data, and its mistakes by line. JSON is YAML too. */
import { Buffer } from "node:buffer";
import { CORE_SCHEMA, EVENT_ID, getScalarValue, load, mergeTag, parseEvents, YAMLException } from "js-yaml";
import { type Failure, invalidArgument } from "../../common/errors.ts";
import { counted } from "../../common/plural.ts";

export const MAX_MANIFEST_BYTES = 1_000_000;
const MAX_DEPTH = 20;
const MISTAKES_SHOWN = 50;
const SCHEMA = CORE_SCHEMA.withTags(mergeTag);

/** The keys that lead to a value. */
export type Path = (string | number)[];

export function manifestTooLarge(): Failure {
  return invalidArgument("A manifest may be 1 MB at most. Split it into several packs.");
}

/** An alias repeats a value without repeating its text, so the size is measured again with them written out. */
function checkExpandedSize(root: unknown): void {
  let size = 0;
  const measure = (value: unknown, depth: number): void => {
    size += typeof value === "string" ? value.length + 1 : 1;
    if (size > 2 * MAX_MANIFEST_BYTES || depth > MAX_DEPTH) throw manifestTooLarge();
    if (typeof value !== "object" || value === null) return;
    for (const [key, inner] of Object.entries(value)) {
      size += Array.isArray(value) ? 0 : key.length;
      measure(inner, depth + 1);
    }
  };
  measure(root, 0);
}

function pathName(path: Path): string {
  return JSON.stringify(path.map((key) => String(key).trim().toLowerCase()));
}

/** Where each key of a mapping begins, by its path. */
function keyOffsets(text: string): Map<string, number> {
  const offsets = new Map<string, number>();
  const open: { path: Path; isMapping: boolean; seen: number; key: string }[] = [];
  for (const event of parseEvents(text, {})) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      open.pop();
      continue;
    }
    const parent = open.at(-1);
    const position = parent ? parent.seen++ : 0;
    if (parent?.isMapping && position % 2 === 0 && event.type === EVENT_ID.SCALAR) {
      parent.key = getScalarValue(text, event);
      offsets.set(pathName([...parent.path, parent.key]), event.valueStart);
    }
    if (event.type !== EVENT_ID.MAPPING && event.type !== EVENT_ID.SEQUENCE) continue;
    const path = parent ? [...parent.path, parent.isMapping ? parent.key : position] : [];
    open.push({ path, isMapping: event.type === EVENT_ID.MAPPING, seen: 0, key: "" });
  }
  return offsets;
}

export class Source {
  readonly data: unknown;
  #text: string;
  #mistakes: { path: Path; message: string }[] = [];

  constructor(text: string) {
    if (Buffer.byteLength(text) > MAX_MANIFEST_BYTES) throw manifestTooLarge();
    // As it comes from a chat or a web page. The lines of a code fence are kept, empty, so that the rest keep theirs.
    this.#text = text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ")
      .replace(/^```\w* *$/gm, "");
    if (!this.#text.trim()) throw invalidArgument("The manifest is empty. Give it a name and assets.");
    try {
      this.data = load(this.#text, { schema: SCHEMA, maxDepth: MAX_DEPTH });
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const line = error.mark ? `line ${error.mark.line + 1}: ` : "";
      throw invalidArgument(
        `The manifest is not valid YAML or JSON, so nothing was sent.\n${line}${error.reason}. ` +
          "Indent with spaces, and quote text that holds a colon or a #.",
      );
    }
    checkExpandedSize(this.data);
  }

  /** `path` is empty for a mistake in the call, not in the text. */
  report(path: Path, message: string): void {
    this.#mistakes.push({ path, message });
  }

  /** Throws every mistake that has been reported, in the order of their lines. */
  refuseMistakes(): void {
    if (this.#mistakes.length === 0) return;
    const offsets = keyOffsets(this.#text);
    const located = this.#mistakes.map(({ path, message }) => {
      const prefixes = path.map((_, at) => pathName(path.slice(0, at + 1)));
      const offset = offsets.get(prefixes.findLast((prefix) => offsets.has(prefix)) ?? "");
      const where = path.slice(path[0] === "assets" && path.length > 1 ? 1 : 0).join(".").slice(0, 120);
      return { offset: offset ?? -1, text: where ? `${where}: ${message}` : message };
    });
    const distinct = [...new Map(located.map((one) => [one.text, one])).values()]
      .sort((a, b) => a.offset - b.offset);
    const lines = distinct.slice(0, MISTAKES_SHOWN).map(({ offset, text }) =>
      offset < 0 ? text : `line ${this.#text.slice(0, offset).split("\n").length}: ${text}`
    );
    const count = counted(distinct.length, "mistake");
    const more = distinct.length > lines.length ? [`…and ${distinct.length - lines.length} more.`] : [];
    throw invalidArgument([`Nothing was sent. Correct ${count}:`, ...lines, ...more].join("\n"));
  }
}
