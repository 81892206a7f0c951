import { join } from "node:path";
import { expectedFailure, Failure } from "../common/errors.ts";
import { counted } from "../common/plural.ts";
import { DEMO_COMMAND } from "../common/runtime/launch.ts";
import type { ToolsetName } from "../common/settings.ts";
import type { App } from "../core/app.ts";
import { enabledToolsets } from "../tools/_toolsets.ts";
import { VERSION } from "./version.ts";

async function readiness(app: App, toolset: ToolsetName): Promise<string> {
  // Loaded here, as a stdio server prints no banner and starts without the providers' clients.
  const { poolOf } = await import("../core/pools.ts");
  const keys = poolOf(app, toolset);
  if (!keys) return "ready: each user signs in with their own account";
  const stored = await keys.list().catch(expectedFailure);
  if (stored instanceof Failure) return stored.message;
  const count = stored.filter((key) => keys.takesNewWork(key) && !key.disabled).length;
  if (count === 0) return `no key yet: set ${keys.provider.setting.name} or add one in the console`;
  return `${counted(count, "key")} in the pool`;
}

/** What a person sees at the start: where the server is, what is set up, and what to do next. No secret. */
export async function banner(app: App, url: string): Promise<string> {
  const { settings } = app;
  const tokenPlace = settings.ATELIER_ADMIN_TOKEN || !app.adminToken
    ? "set by ATELIER_ADMIN_TOKEN"
    : `in ${join(settings.ATELIER_DATA_DIR, "admin-token")}`;
  const rows = [
    ["MCP", settings.MCP_ENABLED ? `${url}/mcp` : "off (MCP_ENABLED)"],
    ["Console", `${url}/admin (the admin token is ${tokenPlace})`],
    ...await Promise.all(
      enabledToolsets(settings).map(async ({ name }) => [name, await readiness(app, name)]),
    ),
  ];
  const next = app.notReady ??
    "Next: open the console to add provider keys and make an access key for your client,\n" +
      `or run \`${DEMO_COMMAND}\` to try every tool with no account.`;
  const table = rows.map(([name = "", value]) => `  ${name.padEnd(10)}${value}`).join("\n");
  return `Atelier ${VERSION} is listening on ${url}\n\n${table}\n\n${next}\n\n`;
}
