import { isoTime } from "../../common/clock.ts";
import { listLedger } from "../spending/ledger.ts";
import { type Admin, viewPage } from "./admin.ts";
import { listAudit } from "./audit.ts";
import { fields, paging, parseInput } from "./input.ts";
import { labelledKeys } from "./key_names.ts";
import type { AuditView, LedgerView, PageOf } from "./views.ts";

export function ledger({ db }: Admin, input: unknown): Promise<PageOf<LedgerView>> {
  return viewPage(
    listLedger(db, parseInput(fields(paging), input)),
    (row) => ({ ...row, at: isoTime(row.at) }),
  );
}

export async function auditTrail({ db }: Admin, input: unknown): Promise<PageOf<AuditView>> {
  const page = await listAudit(db, parseInput(fields(paging), input));
  const keys = await labelledKeys(db, page.items.map(({ target }) => ({ accessKeyId: target })));
  const items = page.items.map((entry) => (
    { ...entry, at: isoTime(entry.at), accessKeyLabel: keys.get(entry.target ?? "")?.label }
  ));
  return { items, cursor: page.cursor };
}
