import { SCOPES } from "../../clients/studio/scopes.ts";
import type { AuthFailure } from "../../common/errors.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";
import { hasOwnSignIn } from "../oauth/resources.ts";

/** The `WWW-Authenticate` value for a failure. One about an access key never points to Studio's sign-in. */
export function challengeHeader({ realm, problem }: AuthFailure, endpoint: Endpoint, origin: string): string {
  const metadata = `resource_metadata="${origin}/.well-known/oauth-protected-resource${endpoint.path}"`;
  // The descriptions are fixed, since a failure's own sentence may be an upstream's and unfit for a header.
  if (realm === "studio" && endpoint.serves("studio")) {
    const [error, description] = problem === "scope"
      ? ["insufficient_scope", "Sign in again and allow changes"]
      : ["invalid_token", "Sign in to Dreambooth Studio"];
    return `Bearer realm="dreambooth", error="${error}", error_description="${description}", ` +
      `scope="${SCOPES.join(" ")}", ${metadata}`;
  }
  const challenge =
    `Bearer realm="atelier", error="invalid_token", error_description="A valid sign-in or access key is needed"`;
  return hasOwnSignIn(endpoint) ? `${challenge}, ${metadata}` : challenge;
}
