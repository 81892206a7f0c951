import { isoTime } from "../../common/clock.ts";
import { secretChanged } from "../../common/secrets.ts";
import type { Admin } from "../../core/admin/admin.ts";
import { anyLocked } from "../../core/admin/provider_keys.ts";
import type { StatusView } from "../../core/admin/views.ts";
import type { App } from "../../core/app.ts";
import { ASSET_KINDS } from "../../core/library/asset.ts";
import { VERSION } from "../version.ts";

export async function status(app: App, admin: Admin, origin: string): Promise<StatusView> {
  const { settings } = app;
  const warnings = [
    app.notReady,
    await anyLocked(admin) && secretChanged().message,
    !settings.MCP_ENABLED && "MCP_ENABLED is off, so no client can connect.",
  ];
  return {
    version: VERSION,
    origin,
    now: isoTime(app.clock.now()),
    toolsets: settings.ATELIER_TOOLSETS,
    assetKinds: [...ASSET_KINDS],
    readOnly: settings.ATELIER_READ_ONLY,
    warnings: warnings.filter((warning) => typeof warning === "string"),
  };
}
