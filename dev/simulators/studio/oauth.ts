/** The authorization server. There is no consent page: the browser's account approves at once. */

import { createHash } from "node:crypto";
import type { Context, Hono } from "hono";
import { cors } from "hono/cors";
import { z } from "zod";
import { Refusal } from "./guards.ts";
import { DAY, type Grant, hex, MINUTE, type World } from "./world.ts";

const SCOPES = ["booths:read", "booths:write"];

const registration = z.object({
  client_name: z.string().min(1),
  redirect_uris: z.array(z.url()).min(1),
  grant_types: z.array(z.enum(["authorization_code", "refresh_token"])).optional(),
  response_types: z.array(z.literal("code")).optional(),
  token_endpoint_auth_method: z.literal("none").default("none"),
});

function refuse(error: string, description: string): never {
  throw new Refusal(400, error, { error_description: description });
}

async function formOrJson(c: Context): Promise<Record<string, string>> {
  const isJson = c.req.header("content-type")?.startsWith("application/json");
  const sent = await (isJson ? c.req.json() : c.req.parseBody()).catch(() => undefined);
  return z.record(z.string(), z.string()).safeParse(sent).data ??
    refuse("invalid_request", "Unreadable body");
}

export function oauthRoutes(app: Hono, world: World): void {
  const { faults, refreshTokens } = world;
  const redirectUris = new Map<string, string[]>();
  const codes = new Map<
    string,
    { grant: Grant; redirectUri: string; challenge: string; expiresAt: number }
  >();

  function objection(asked: Partial<Record<string, string>>, scopes: string[]): [string, string] | undefined {
    if (asked.response_type !== "code") return ["unsupported_response_type", "Only code is supported"];
    if (asked.code_challenge_method !== "S256" || !/^[\w-]{43}$/.test(asked.code_challenge ?? "")) {
      return ["invalid_request", "PKCE with S256 is required"];
    }
    if (faults.onlyResource && asked.resource && asked.resource !== faults.onlyResource) {
      return ["invalid_target", "Unknown resource"];
    }
    if (scopes.length === 0) return ["invalid_scope", "No known scope was requested"];
    if (faults.denyConsent) return ["access_denied", "The request was declined"];
  }

  function redeemCode(sent: Record<string, string>): Grant {
    const code = codes.get(sent.code ?? "");
    codes.delete(sent.code ?? "");
    if (!code || code.expiresAt <= world.now()) refuse("invalid_grant", "Unknown, used or expired code");
    if (code.redirectUri !== sent.redirect_uri) refuse("invalid_grant", "redirect_uri does not match");
    const challenge = createHash("sha256").update(sent.code_verifier ?? "").digest("base64url");
    if (challenge !== code.challenge) refuse("invalid_grant", "code_verifier does not match");
    return code.grant;
  }

  app.use("/.well-known/*", cors());
  app.use("/api/oauth/*", cors());

  app.get("/.well-known/oauth-authorization-server", (c) =>
    c.json({
      issuer: world.url,
      authorization_endpoint: `${world.url}/api/oauth/authorize`,
      token_endpoint: `${world.url}/api/oauth/token`,
      registration_endpoint: `${world.url}/api/oauth/register`,
      revocation_endpoint: `${world.url}/api/oauth/revoke`,
      scopes_supported: SCOPES,
      response_types_supported: ["code"],
      grant_types_supported: ["authorization_code", "refresh_token"],
      code_challenge_methods_supported: ["S256"],
      token_endpoint_auth_methods_supported: ["none"],
    }));

  app.post("/api/oauth/register", async (c) => {
    const { data, error } = registration.safeParse(await c.req.json().catch(() => undefined));
    if (error) refuse("invalid_client_metadata", z.prettifyError(error));
    const clientId = `client_${hex(12)}`;
    redirectUris.set(clientId, data.redirect_uris);
    return c.json({ ...data, client_id: clientId, scope: SCOPES.join(" ") }, 201);
  });

  app.get("/api/oauth/authorize", (c) => {
    const asked = c.req.query();
    const clientId = asked.client_id ?? "";
    const registered = redirectUris.get(clientId) ?? refuse("invalid_client", "Unknown client_id");
    const redirectUri = (asked.redirect_uri ?? "").replace("127.0.0.1", "localhost");
    if (!registered.includes(redirectUri)) refuse("invalid_request", "redirect_uri is not registered");
    const account = world.visitor ?? refuse("login_required", "Nobody is signed in");
    const wanted = asked.scope?.split(" ") ?? SCOPES;
    const scopes = SCOPES.slice(0, faults.grantReadOnly ? 1 : 2).filter((scope) => wanted.includes(scope));
    const back = new URL(redirectUri);
    const problem = objection(asked, scopes);
    if (problem) {
      back.searchParams.set("error", problem[0]);
      back.searchParams.set("error_description", problem[1]);
    } else {
      const code = hex(24);
      const grant = { account, clientId, scopes, expiresAt: world.now() + 30 * DAY };
      const expiresAt = world.now() + 10 * MINUTE;
      codes.set(code, { grant, redirectUri, challenge: asked.code_challenge ?? "", expiresAt });
      back.searchParams.set("code", code);
    }
    if (asked.state) back.searchParams.set("state", asked.state);
    return c.redirect(back.href);
  });

  app.post("/api/oauth/token", async (c) => {
    const sent = await formOrJson(c);
    const isRefresh = sent.grant_type === "refresh_token";
    if (!isRefresh && sent.grant_type !== "authorization_code") {
      refuse("unsupported_grant_type", "Unknown grant");
    }
    const grant = isRefresh ? refreshTokens.get(sent.refresh_token ?? "") : redeemCode(sent);
    if (!grant || grant.expiresAt <= world.now()) refuse("invalid_grant", "Unknown or expired refresh token");
    if (grant.clientId !== sent.client_id) refuse("invalid_grant", "Issued to another client");
    let refreshToken = sent.refresh_token ?? "";
    if (!isRefresh || faults.rotateRefreshTokens) {
      refreshTokens.delete(refreshToken);
      refreshTokens.set(refreshToken = `rt_${hex(32)}`, grant);
    }
    const kind = grant.scopes.includes("booths:write") ? "write" : "read";
    c.header("cache-control", "no-store");
    return c.json({
      access_token: world.issueToken(kind, grant.account, { grant }),
      token_type: "Bearer",
      expires_in: 3600,
      scope: grant.scopes.join(" "),
      refresh_token: refreshToken,
    });
  });

  app.post("/api/oauth/revoke", async (c) => {
    const token = (await formOrJson(c)).token ?? refuse("invalid_request", "token is required");
    const grant = refreshTokens.get(token) ?? world.tokens.get(token)?.grant;
    for (const [key, held] of refreshTokens) if (held === grant) refreshTokens.delete(key);
    if (grant && faults.revokeAccessTokens) {
      for (const [key, held] of world.tokens) if (held.grant === grant) world.tokens.delete(key);
    }
    return c.json({});
  });
}
