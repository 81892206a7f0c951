/** The OAuth sign-ins that clients made. */
import { isoTime } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { endGrant, listGrants, readGrant } from "../accounts/grant_records.ts";
import { type Admin, audit, viewPage } from "./admin.ts";
import { fields, paging, parseInput } from "./input.ts";
import { withKeyNames } from "./key_names.ts";
import type { GrantView, PageOf } from "./views.ts";

export async function list({ db }: Admin, input: unknown): Promise<PageOf<GrantView>> {
  const { items, cursor } = await viewPage(listGrants(db, parseInput(fields(paging), input)), (grant) => ({
    id: grant.id,
    accessKeyId: grant.accessKeyId,
    clientName: grant.clientName,
    redirectHost: grant.redirectHost,
    resource: grant.endpoint,
    createdAt: isoTime(grant.createdAt),
    expiresAt: isoTime(grant.expiresAt),
    lastUsedAt: isoTime(grant.refreshedAt),
  }));
  return { items: await withKeyNames(db, items), cursor };
}

export async function revoke(admin: Admin, id: string): Promise<{ id: string }> {
  const grant = id.length > 100 ? undefined : await readGrant(admin.db, id);
  if (!grant || !await endGrant(admin.db, id)) {
    throw new Failure("resource_not_found", "No sign-in has that id. List the grants to find it.");
  }
  const label = (await withKeyNames(admin.db, [grant]))[0]?.accessKeyLabel;
  const app = `${grant.clientName || "Unnamed app"} at ${grant.redirectHost}`;
  await audit(admin, "grant.revoke", {
    target: id,
    detail: label ? `${app}, with the key ${label}` : app,
  });
  return { id };
}
