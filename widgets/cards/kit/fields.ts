import { z } from "zod";

/** A field of the wrong type costs that field, not the card. */
export function maybe<T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> {
  return schema.optional().catch(undefined);
}

export function list<T extends z.ZodType>(item: T): z.ZodCatch<z.ZodArray<T>> {
  return z.array(item).catch([]);
}

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

export function isSafeUrl(value: string): boolean {
  try {
    const { protocol, hostname, username, password } = new URL(value);
    if (username || password) return false;
    return protocol === "https:" || (protocol === "http:" && LOOPBACK.includes(hostname));
  } catch {
    return false;
  }
}

export const text = maybe(z.string().min(1));
export const number = maybe(z.number());
export const flag = maybe(z.boolean());
export const safeUrl = z.string().refine(isSafeUrl);
/** Every address that a card shows or opens passes through here. */
export const url = maybe(safeUrl);
/** An address, or a small picture that came inside the result. */
export const picture = maybe(z.union([safeUrl, z.string().regex(/^data:image\/webp;base64,[\w+/=]+$/)]));
/** Ids end up in messages sent in the user's name, so they cannot hold a sentence. */
export const id = maybe(z.string().regex(/^[\w-]{1,80}$/));

export const jobState = maybe(z.enum(["queued", "running", "done", "failed", "unknown"]));

export type JobState = z.infer<typeof jobState>;

export const isUnderWay = (state: JobState): boolean => state === "queued" || state === "running";

export const generations = maybe(z.object({ min: z.number(), max: z.number() }));
export const money = maybe(z.object({ amount: z.number(), currency: text }));

export interface Price {
  estimated_cost?: z.infer<typeof generations>;
  cost?: z.infer<typeof money>;
}
