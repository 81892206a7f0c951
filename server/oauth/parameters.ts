import { expectedFailure } from "../../common/errors.ts";
import type { RouteContext } from "../routes.ts";
import { readSmallBody } from "../small_body.ts";

const MAX_BODY_KIB = 32;

export type Parameters = Partial<Record<string, string>>;

export class OAuthError extends Error {
  override name = "OAuthError";

  constructor(readonly code: string, message: string, readonly status: 400 | 401 | 413 | 500 | 503 = 400) {
    super(message);
  }
}

export function bodyOf({ req }: RouteContext): Promise<string> {
  return readSmallBody(req.raw, MAX_BODY_KIB).catch((error: unknown) => {
    const { code, message } = expectedFailure(error);
    throw new OAuthError("invalid_request", message, code === "too_large" ? 413 : 400);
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
      throw new OAuthError("invalid_request", "A parameter was sent twice with different values.");
    }
    found.set(name, value);
  }
  return Object.fromEntries(found);
}
