import type { ToolsetName } from "../../common/settings.ts";
import type { Principal } from "../context.ts";

/** That of every caller on stdio. */
export const LOCAL_WORKSPACE = "local";

/** The caller's workspace, if it may use `toolset`. The library belongs to no toolset, and is open to every key. */
export function workspaceOf(
  { local, accessKey }: Principal,
  toolset: ToolsetName | undefined,
): string | undefined {
  if (local) return LOCAL_WORKSPACE;
  return accessKey?.toolsets.some((name) => name === (toolset ?? name)) ? accessKey.workspace : undefined;
}
