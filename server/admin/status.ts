import { z } from "zod";
import { isoTime } from "../../common/clock.ts";
import { secretChanged } from "../../common/secrets.ts";
import type { Admin } from "../../core/admin/admin.ts";
import { fields, parseInput } from "../../core/admin/input.ts";
import { anyLocked } from "../../core/admin/provider_keys.ts";
import type { StatusView } from "../../core/admin/views.ts";
import type { App } from "../../core/app.ts";
import { ASSET_KINDS } from "../../core/library/asset.ts";
import { VERSION } from "../version.ts";

const statusQuery = fields({ brief: z.stringbool("must be true or false").optional() });

export async function status(app: App, admin: Admin, origin: string, input: unknown): Promise<StatusView> {
  const { settings } = app;
  // Finding a locked key reads every pool. Under an unchanged secret, only a process with another can have added one.
  const looksAtKeys = !parseInput(statusQuery, input).brief || admin.secretChanged;
  const warnings = [
    app.notReady,
    looksAtKeys && await anyLocked(admin) && secretChanged().message,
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
