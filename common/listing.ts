/** How much the tool list says of an argument. Validation and docs/tools.md always have all of it. */
import { z } from "zod";

export const listingNotes = z.registry<{ brief?: string; unlisted?: true }>();

/** Listed with `brief` in place of its description. With none it is bare: its name or the instructions say enough. */
export function briefly<Schema extends z.ZodType>(schema: Schema, brief = ""): Schema {
  const copy = schema.clone();
  listingNotes.add(copy, { brief });
  return copy;
}

/** Accepted but left out of the list, because it is ignored or another argument means the same. */
export function unlisted<Schema extends z.ZodType>(schema: Schema): Schema {
  const copy = schema.clone();
  listingNotes.add(copy, { unlisted: true });
  return copy;
}
