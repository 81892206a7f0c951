/** Admin input as people send it: from a JSON body, a query or a command line. */
import { z } from "zod";
import { invalidArgument } from "../../common/errors.ts";
import { isRecord } from "../../common/json.ts";
import { PROVIDERS } from "../keys/providers.ts";

const MAX_PAGE = 500;

/** Trims text, takes snake_case and kebab-case names, and leaves out the values in `absent`. */
function tidy(value: unknown, absent: unknown[]): unknown {
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([name, field]) => [
    name.replace(/[_-](\w)/g, (_, letter: string) => letter.toUpperCase()),
    typeof field === "string" ? field.trim() : field,
  ]);
  return Object.fromEntries(entries.filter(([, field]) => !absent.includes(field)));
}

type Fields<Shape extends z.ZodRawShape> = z.ZodType<z.output<z.ZodObject<Shape>>>;

/** An unknown field is refused, since a misspelt limit would otherwise mean no limit. */
export function fields<Shape extends z.ZodRawShape>(
  shape: Shape,
  absent: unknown[] = [undefined, null, ""],
): Fields<Shape> {
  const error = `must be an object with no other fields than ${Object.keys(shape).join(", ")}`;
  return z.preprocess((value) => tidy(value, absent), z.strictObject(shape, { error }));
}

/** For an edit, where null removes a value and so differs from leaving it out. */
export function editedFields<Shape extends z.ZodRawShape>(shape: Shape): Fields<Shape> {
  return fields(shape, [undefined]);
}

export function wholeNumber(min: number, max: number): z.ZodType<number> {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.preprocess(
    (value) => typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value,
    z.int(error).min(min, error).max(max, error),
  );
}

/** Ark's keys pay for the `seedream` toolset, so people call the provider by either name. */
export const providerName = z.preprocess(
  (value) => typeof value === "string" ? value.toLowerCase().replace(/^seedream$/, "ark") : value,
  z.enum(PROVIDERS, `must be ${PROVIDERS.join(" or ")}`),
);

export const workspaceName = z.string("must be text").toLowerCase()
  .regex(/^[\w.-]{1,64}$/, "must be at most 64 letters, digits, dots, dashes or underscores");

export const paging = {
  limit: wholeNumber(1, MAX_PAGE).default(50),
  cursor: z.string().max(1000, "is too long").optional(),
};

/** The message names each field and never quotes a value, which may be a key. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 5)
    .map(({ path, message }) => `${path.join(".") || "The request"} ${message}.`);
  throw invalidArgument([...new Set(problems)].join(" "));
}
