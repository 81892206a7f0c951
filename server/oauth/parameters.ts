import OAuth2Server from "@node-oauth/oauth2-server";
import type { Failure } from "../../common/errors.ts";
import type { RouteContext } from "../routes.ts";
import { readSmallBody } from "../small_body.ts";

const MAX_BODY_KIB = 32;

export type Parameters = Partial<Record<string, string>>;

/** An error of the protocol that the library has no class for. */
export function oauthError(name: string, message: string, code = 400): OAuth2Server.OAuthError {
  return new OAuth2Server.OAuthError(message, { name, code });
}

export function bodyOf({ req }: RouteContext): Promise<string> {
  return readSmallBody(req.raw, MAX_BODY_KIB).catch(({ code, message }: Failure) => {
    throw oauthError("invalid_request", message, code === "too_large" ? 413 : 400);
  });
}

/**
 * A query or form. Empty means absent (RFC 6749), and a parameter with two values is ambiguous. `scope` is
 * dropped, since clients ask for all sorts and none changes what a token may do.
 */
export function readParameters(encoded: string): Parameters {
  const found = new Map<string, string>();
  for (const [name, value] of new URLSearchParams(encoded)) {
    if (value === "" || name === "scope") continue;
    if ((found.get(name) ?? value) !== value) {
      throw new OAuth2Server.InvalidRequestError("A parameter was sent twice with different values.");
    }
    found.set(name, value);
  }
  return Object.fromEntries(found);
}
