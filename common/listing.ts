/**
 * Notes on an argument that are never published: how much of it the tool list says, and what else it may be sent as.
 * Validation and docs/tools.md always have all of it.
 */
import { z } from "zod";

type Notes = { brief?: string; unlisted?: true; textOf?: "list" | "object" };

export const listingNotes = z.registry<Notes>();

function noted<Schema extends z.ZodType>(schema: Schema, notes: Notes): Schema {
  const copy = schema.clone();
  listingNotes.add(copy, notes);
  return copy;
}

/** Listed with `brief` in place of its description. With none it is bare: its name or the instructions say enough. */
export function briefly<Schema extends z.ZodType>(schema: Schema, brief = ""): Schema {
  return noted(schema, { brief });
}

/** Accepted but left out of the list, because it is ignored or another argument means the same. */
export function unlisted<Schema extends z.ZodType>(schema: Schema): Schema {
  return noted(schema, { unlisted: true });
}

/** Text that holds a list, so a caller may send the list itself. */
export function commaSeparated<Schema extends z.ZodType>(schema: Schema): Schema {
  return noted(schema, { textOf: "list" });
}

/** Text that may be JSON, so a caller may send the object itself. */
export function jsonText<Schema extends z.ZodType>(schema: Schema): Schema {
  return noted(schema, { textOf: "object" });
}
