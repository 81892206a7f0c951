import { isoTime } from "../../common/clock.ts";
import { type AuditEntry, recordAudit } from "./audit.ts";
import type { Page } from "../../store/database.ts";
import type { KeyPool } from "../keys/pool.ts";
import type { Store } from "../../store/open.ts";

/** What every admin operation works on, whichever of the API, the console and the commands asked for it. */
export interface Admin extends Pick<Store, "db" | "secrets" | "secretChanged" | "adminToken"> {
  /** The pools of the enabled toolsets. */
  pools: KeyPool[];
  /** The kinds of job whose owner is a workspace. */
  workspaceJobs: string[];
  via: AuditEntry["via"];
}

export function audit(
  { db, via }: Admin,
  action: string,
  about: Omit<AuditEntry, "at" | "action" | "via"> = {},
): Promise<void> {
  return recordAudit(db, { action, via, ...about });
}

export function optionalTime(time: number | undefined): string | undefined {
  return time === undefined ? undefined : isoTime(time);
}

export async function viewPage<T, View>(
  page: Promise<Page<T>>,
  view: (item: T) => View | Promise<View>,
): Promise<Page<View>> {
  const { items, cursor } = await page;
  return { items: await Promise.all(items.map(view)), cursor };
}
