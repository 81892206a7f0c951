/** The OAuth sign-ins that clients made. */
import { isoTime } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { endGrant, listGrants } from "../accounts/grant_records.ts";
import { type Admin, audit, viewPage } from "./admin.ts";
import { fields, paging, parseInput } from "./input.ts";
import type { GrantView, PageOf } from "./views.ts";

export function list({ db }: Admin, input: unknown): Promise<PageOf<GrantView>> {
  return viewPage(listGrants(db, parseInput(fields(paging), input)), (grant) => ({
    id: grant.id,
    accessKeyId: grant.accessKeyId,
    accessKeyName: grant.keyName,
    clientName: grant.clientName,
    redirectHost: grant.redirectHost,
    resource: grant.endpoint,
    createdAt: isoTime(grant.createdAt),
    expiresAt: isoTime(grant.expiresAt),
    lastUsedAt: isoTime(grant.refreshedAt),
  }));
}

export async function revoke(admin: Admin, id: string): Promise<{ id: string }> {
  if (id.length > 100 || !await endGrant(admin.db, id)) {
    throw new Failure("not_found", "No sign-in has that id. List the grants to find it.");
  }
  await audit(admin, "grant.revoke", id);
  return { id };
}
