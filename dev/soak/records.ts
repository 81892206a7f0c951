/** What the servers have stored, read as plain JSON so that the judge shares none of their rules or sums. */
import { z } from "zod";
import type { Database } from "../../store/database.ts";
import type { Loose } from "../harness/client.ts";

export function stored(db: Database, ...prefix: string[]): Promise<Loose[]> {
  return Array.fromAsync(db.scan({ prefix }, z.unknown()));
}

export function storedAt(db: Database, ...key: string[]): Promise<Loose> {
  return db.get(key, z.unknown());
}

/** What should have come to rest by itself once the faults are over, and has not. */
export async function unsettled(db: Database): Promise<string[]> {
  const [active, keys, assets] = await Promise.all(
    ["job_active", "provider_key", "asset"].map((prefix) => stored(db, prefix)),
  );
  const lacksFiles = ({ files, saveTo }: Loose) =>
    files.some(({ copy, savedAs }: Loose) => !copy || (saveTo && !savedAs));
  return [
    ...active?.map(({ id }) => `job ${id} is still active`) ?? [],
    ...keys?.filter(({ disabled }) => disabled).map(({ id }) => `key ${id} is still disabled`) ?? [],
    ...assets?.filter(lacksFiles).map(({ description }) => `a file of ${description} has no copy`) ?? [],
  ];
}
