/** The last change that was asked of each draft and frame thread, so that a stale result is not given again. */
import { z } from "zod";
import { DAY } from "../../common/clock.ts";
import { Refusal } from "../../common/errors.ts";
import type { App } from "../app.ts";

export function lastChange({ db }: App, subject: string): Promise<string | undefined> {
  return db.get(["studio_change", subject], z.string());
}

/** `id` is the job that makes the change, if one does. */
export function recordChange({ db }: App, subject: string, id: string = crypto.randomUUID()): Promise<void> {
  return db.set(["studio_change", subject], id, DAY);
}

/** Records an edit unless Studio refused it. One whose reply was lost may have been made. */
export async function changing<T>(app: App, subject: string, edit: Promise<T>): Promise<T> {
  const isRefused = await edit.then(() => false, (error: unknown) => error instanceof Refusal);
  if (!isRefused) await recordChange(app, subject);
  return await edit;
}
