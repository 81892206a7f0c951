/** A client's id is its whole registration, signed. So anyone may register, and nothing is stored. */
import { Buffer } from "node:buffer";
import type { OAuthClientInformationFull } from "@modelcontextprotocol/server";
import { z } from "zod";
import { SECOND } from "../../common/clock.ts";
import { isRecord, parseJson } from "../../common/json.ts";
import { randomToken, sameSecret } from "../../common/secrets.ts";
import { isLoopback } from "../../common/loopback.ts";
import { ACCESS_KEY_PREFIX } from "../../core/accounts/access_keys.ts";
import type { App } from "../../core/app.ts";
import { OAuthError } from "./parameters.ts";

export const GRANT_TYPES = ["authorization_code", "refresh_token"];
export const AUTH_METHODS = ["none", "client_secret_post", "client_secret_basic"] as const;

const MAX_NAME_LENGTH = 80;
/** Of all redirect URIs together. They travel inside the client id, which must fit in a URL. */
const MAX_REDIRECTS_LENGTH = 2000;
/** Schemes that the browser handles itself. Any other belongs to an installed app, as `cursor:` does. */
const BROWSER_SCHEMES = /^(about|blob|data|file|filesystem|ftp|javascript|vbscript|view-source|wss?):$/;

export interface Client {
  id: string;
  name: string;
  redirectUris: string[];
  hasSecret: boolean;
}

/** A random part, whether there is a secret, the name, the redirect URIs. */
const packed = z.tuple([z.string(), z.boolean(), z.string(), z.array(z.string())]);

function isSafeRedirect(uri: string): boolean {
  const url = URL.parse(uri);
  if (!url || url.username || url.password || /[#\\\s\p{C}]/u.test(uri)) return false;
  return url.protocol === "http:" ? isLoopback(url.hostname) : !BROWSER_SCHEMES.test(url.protocol);
}

const redirectUris = z.array(z.string().refine(isSafeRedirect)).min(1)
  .refine((uris) => uris.join(" ").length <= MAX_REDIRECTS_LENGTH);

/** One short line, with none of the invisible characters that can reorder or hide text. */
function displayName(name: unknown): string {
  const visible = typeof name === "string" ? name.replace(/\s/g, " ").replace(/\p{C}/gu, "") : "";
  return [...visible.replace(/ +/g, " ").trim()].slice(0, MAX_NAME_LENGTH).join("") || "An unnamed app";
}

function secretOf(app: App, clientId: string): string {
  return `${ACCESS_KEY_PREFIX}ocs_${app.secrets.sign("oauth-client-secret", clientId)}`;
}

/** RFC 7591. What a client asks for and cannot have is replaced, and the reply tells it so. */
export function registerClient(app: App, metadata: unknown): OAuthClientInformationFull {
  if (!isRecord(metadata)) {
    throw new OAuthError("invalid_client_metadata", "Send the client as a JSON object.");
  }
  const uris = redirectUris.safeParse(metadata.redirect_uris).data;
  if (!uris) {
    throw new OAuthError(
      "invalid_redirect_uri",
      "redirect_uris must list URIs that use https, http on loopback or an app's own scheme, with no " +
        `fragment or user name, and ${MAX_REDIRECTS_LENGTH} characters at most in all.`,
    );
  }
  const name = displayName(metadata.client_name);
  const method = z.enum(AUTH_METHODS).catch("none").parse(metadata.token_endpoint_auth_method);
  const hasSecret = method !== "none";
  const fields: z.infer<typeof packed> = [randomToken(12), hasSecret, name, uris];
  const body = Buffer.from(JSON.stringify(fields)).toString("base64url");
  const id = app.secrets.tokens("oauth-client").issue(body);
  return {
    client_id: id,
    client_id_issued_at: Math.floor(app.clock.now() / SECOND),
    ...hasSecret && { client_secret: secretOf(app, id), client_secret_expires_at: 0 },
    client_name: name,
    redirect_uris: uris,
    token_endpoint_auth_method: method,
    grant_types: GRANT_TYPES,
    response_types: ["code"],
  };
}

export function findClient(app: App, id: string): Client | undefined {
  const body = app.secrets.tokens("oauth-client").read(id);
  if (!body) return undefined;
  const [, hasSecret, name, uris] = packed.parse(parseJson(Buffer.from(body, "base64url").toString()));
  return { id, name, redirectUris: uris, hasSecret };
}

export function authenticateClient(app: App, id: string, secret = ""): Client | undefined {
  const client = findClient(app, id);
  return client?.hasSecret && !sameSecret(secret, secretOf(app, id)) ? undefined : client;
}

/** Letter for letter, but for a loopback port, which a desktop app picks anew each time (RFC 8252). */
export function isRegisteredRedirect(registered: string[], uri: string): boolean {
  const portless = (text: string): string => text.replace(/^(http:\/\/[^/?]+?):\d+(?=[/?]|$)/, "$1");
  return isSafeRedirect(uri) && registered.some((known) => portless(known) === portless(uri));
}

/** Where a redirect leads, as a person can judge it. A look-alike name shows as its punycode. */
export function redirectHost(uri: string): string {
  const { protocol, host } = new URL(uri);
  return /^https?:$/.test(protocol) ? host : `${protocol}//${host}`;
}
