import { sameSecret } from "../common/secrets.ts";
import { ACCESS_KEY_PREFIX, type AccessKey, accessKeyOfToken } from "../core/accounts/access_keys.ts";
import { liveGrant } from "../core/accounts/grant_records.ts";
import { grantOfAccessToken, isAccessToken } from "../core/accounts/grants.ts";
import type { App } from "../core/app.ts";
import type { Principal } from "../core/context.ts";

export interface Credentials extends Pick<Principal, "accessKey" | "grantId" | "studioBearer"> {
  /** One of our own credentials was sent and is not valid here. */
  rejected: boolean;
  /** Looks the key or grant up again, for a stream that outlives its request. `undefined` once it has ended. */
  recheck?(): Promise<object | undefined>;
}

export function bearerOf(headers: Headers): string | undefined {
  // Clients that add the scheme themselves are often given a value that has it already.
  return headers.get("authorization")?.match(/^(?:bearer\s+)+(\S.*)$/i)?.[1];
}

/**
 * The admin token becomes a worthless bearer. Refusing it outright would tell a right guess from a wrong one,
 * on a path where guesses are not throttled.
 */
function fitForStudio({ adminToken = "", secrets }: App, bearer: string): string {
  const isAdminToken = bearer.length === adminToken.length && sameSecret(bearer, adminToken);
  return isAdminToken ? secrets.sign("stand-in", bearer) : bearer;
}

/**
 * Sorts a request's credentials by where they belong, so that none of ours is ever passed to Studio. A token
 * from our sign-in holds only at the `endpoint` path that it was issued for.
 */
export async function identify(app: App, headers: Headers, endpoint?: string): Promise<Credentials> {
  const bearer = bearerOf(headers) ?? headers.get("authorization")?.match(/^plmcp_\S+$/)?.[0];
  const isOurs = bearer?.includes(ACCESS_KEY_PREFIX) ?? false;
  const token = isOurs ? bearer : headers.get("x-api-key");
  const studioBearer = isOurs || !bearer ? undefined : fitForStudio(app, bearer);
  if (!token) return { rejected: false, studioBearer };
  if (!isAccessToken(token)) {
    const recheck = (): Promise<AccessKey | undefined> => accessKeyOfToken(app.db, token);
    const accessKey = await recheck();
    return { rejected: !accessKey, accessKey, studioBearer, recheck };
  }
  const live = await grantOfAccessToken(app.db, token, endpoint);
  if (!live) return { rejected: true };
  const grantId = live.grant.id;
  // A bad key beside a good sign-in is not challenged, as signing in again would not mend the header.
  const headerKey = live.key ? null : headers.get("x-api-key");
  const accessKey = headerKey ? await accessKeyOfToken(app.db, headerKey) : live.key;
  // A reply is not cut off because its token's hour ran out meanwhile.
  async function recheck(): Promise<object | undefined> {
    const grant = await liveGrant(app.db, grantId);
    return grant && accessKey && headerKey ? await accessKeyOfToken(app.db, headerKey) : grant;
  }
  return { rejected: false, grantId, accessKey, studioBearer, recheck };
}
