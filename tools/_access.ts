import { AuthFailure, Failure } from "../common/errors.ts";
import { workspaceOf } from "../core/accounts/workspaces.ts";
import type { Access } from "../core/context.ts";

export const anyone: Access<undefined> = { securitySchemes: [{ type: "noauth" }], admit: () => undefined };

function accessKeyNeeded(): AuthFailure {
  const message = "This tool needs an access key. Send it as `X-Api-Key`, or sign in with it.";
  return new AuthFailure("access-key", "missing", message);
}

/** The local caller or an access key. Grants the workspace that resources and jobs belong to. */
export const workspaceAccess: Access<string> = {
  securitySchemes: [{ type: "oauth2", scopes: [] }],
  admit({ app, caller, tool }) {
    if (app.notReady) throw new Failure("not_configured", app.notReady);
    const workspace = workspaceOf(caller, tool.toolset);
    if (workspace) return workspace;
    if (!caller.accessKey) throw accessKeyNeeded();
    throw new Failure(
      "toolset_not_allowed",
      `This access key does not cover the ${tool.toolset} tools. Ask the server's owner for one that does.`,
    );
  },
};
