import type { Admin } from "../../core/admin/admin.ts";
import type { App } from "../../core/app.ts";
import { poolOf } from "../../core/pools.ts";
import { enabledToolsets } from "../../tools/_toolsets.ts";

/** The admin operations' view of an app, for one way in. */
export function adminOf(app: App, via: Admin["via"]): Admin {
  const { db, secrets, secretChanged, adminToken } = app;
  const paid = enabledToolsets(app.settings).filter(({ name }) => poolOf(app, name));
  return {
    db,
    secrets,
    secretChanged,
    adminToken,
    pools: paid.flatMap(({ name }) => poolOf(app, name) ?? []),
    workspaceJobs: paid.flatMap(({ jobs }) => jobs.map(({ name }) => name)),
    via,
  };
}
