/** Field schemas for Studio's replies. A field that is missing, null or retyped becomes absent, at no other cost. */
import { z } from "zod";
import { isRecord } from "../../common/json.ts";

export function lenient<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return schema.optional().catch(undefined).optional();
}

export const text = lenient(z.string().min(1));
export const figure = lenient(z.number());
export const flag = lenient(z.boolean());

/** A list that loses only those items which do not fit. */
export function listOf<T>(item: z.ZodType<T>): z.ZodOptional<z.ZodType<T[] | undefined>> {
  const fitting = (value: unknown): unknown =>
    Array.isArray(value) ? value.filter((entry) => item.safeParse(entry).success) : value;
  return lenient(z.preprocess(fitting, z.array(item)));
}

export const texts = listOf(z.string());

/** Reads `schema` from an object in which Studio uses other names, given as `{ours: "theirs"}`. */
export function renamed<T>(schema: z.ZodType<T>, names: Record<string, string>): z.ZodType<T> {
  const pairs = Object.entries(names);
  return z.preprocess((value) => {
    if (!isRecord(value)) return value;
    const copy = { ...value };
    for (const [ours, theirs] of pairs) copy[ours] = value[theirs] ?? value[ours];
    return copy;
  }, schema);
}
