import { isJsonContentType } from "@modelcontextprotocol/server";
import { AuthFailure } from "../../common/errors.ts";
import { isRecord } from "../../common/json.ts";
import { digest } from "../../common/secrets.ts";
import { SessionChecker } from "../../core/accounts/sessions.ts";
import { type App, service } from "../../core/app.ts";
import { asFailure } from "../../core/failures.ts";
import type { Principal } from "../../core/context.ts";
import { type Credentials, identify } from "../callers.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";
import { HOST_REFUSED, type Hosts } from "../hosts.ts";
import type { RouteContext } from "../routes.ts";
import { type Body, checkMessages, readBody } from "./body.ts";
import { challengeHeader } from "./challenge.ts";
import { HttpError } from "./http_error.ts";

/** A request that has passed every check that does not depend on the protocol era. */
export interface Admitted {
  app: App;
  endpoint: Endpoint;
  context: RouteContext;
  caller: Principal;
  /** Names the caller's Studio bearer, which is not held past its request. */
  bearerDigest?: string;
  recheck: Credentials["recheck"];
  /** The parsed body of a POST. */
  body: unknown;
  /** Keeps the body on its caller's memory budget while `work` goes on after the response has begun. */
  holdBody(work: Promise<unknown>): void;
}

const sessions = service((app) => new SessionChecker(app));

export function challenge(
  { endpoint, context }: Pick<Admitted, "endpoint" | "context">,
  failure: AuthFailure,
): HttpError {
  const headers = { "www-authenticate": challengeHeader(failure, endpoint, context.env.origin) };
  return new HttpError(failure.status ?? 401, failure.message, { headers });
}

/** The caller with its session, if it named one. */
export async function withSession(
  { app, caller }: Admitted,
  sessionId: string | undefined,
  options?: { holdsStream: boolean },
): Promise<Principal> {
  if (!sessionId) return caller;
  if (await sessions(app).isLive(sessionId, caller.accessKey?.id, options)) return { ...caller, sessionId };
  throw new HttpError(404, "That session has ended or is not yours. Initialize a new one.");
}

function checkBody(request: Request, { refusal, json }: Body): void {
  if (refusal) throw refusal;
  if (!isJsonContentType(request.headers.get("content-type"))) {
    throw new HttpError(415, "Send the request with Content-Type: application/json.");
  }
  checkMessages(json);
}

/** Some clients sign in only if this is refused, and report success otherwise. */
function isHandshake(body: unknown): boolean {
  return isRecord(body) && (body.method === "initialize" || body.method === "server/discover");
}

function ownTrouble(app: App, error: unknown): HttpError {
  const { retryable, message } = asFailure(app, error);
  return retryable
    ? new HttpError(503, message, { headers: { "retry-after": "1" } })
    : new HttpError(500, message);
}

/** Wraps an MCP route with the checks that all share, and words every refusal as a JSON-RPC error. */
export function admitting(
  app: App,
  hosts: Hosts,
  endpoint: Endpoint | undefined,
  serve: (request: Admitted) => Promise<Response>,
): (context: RouteContext) => Promise<Response> {
  return async (context) => {
    const request = context.req.raw;
    let body: Body | undefined;
    const read = (accessKeyId?: string): Promise<Body> =>
      readBody(app, request, {
        isKeyed: accessKeyId !== undefined,
        name: () => accessKeyId ?? context.env.address(),
      });
    const usingBody: Promise<unknown>[] = [];
    const holdBody = (work: Promise<unknown>): void => {
      usingBody.push(work);
    };
    try {
      const { rejected, recheck, accessKey, grantId, studioBearer } = await identify(
        app,
        request.headers,
        endpoint?.path,
      );
      // Read before any refusal, since each must echo the request's id.
      if (request.method === "POST") body = await read(accessKey?.id);
      if (!hosts.allows(context.env.url.hostname)) throw new HttpError(403, HOST_REFUSED);
      const origin = request.headers.get("origin");
      if (origin && !hosts.allowsOrigin(origin)) {
        throw new HttpError(
          403,
          "Pages of that origin may not call this server. Add its host to ALLOWED_HOSTS.",
        );
      }
      if (!endpoint) {
        const advice = app.settings.MCP_ENABLED ? " Connect to /mcp." : "";
        throw new HttpError(404, `Nothing is served at this path.${advice}`);
      }
      if (rejected) {
        // No key can be checked yet, and a 401 would make its client throw a good one away.
        if (app.notReady) throw new HttpError(503, app.notReady);
        const message = "That access key or sign-in is wrong, expired, revoked or for another URL. " +
          "Sign in again, or ask the server's owner for a new key.";
        throw challenge({ endpoint, context }, new AuthFailure("access-key", "rejected", message));
      }
      if (body) checkBody(request, body);
      if (!accessKey && !endpoint.servesAnonymous && !app.notReady && isHandshake(body?.json)) {
        const message = "Sign in, or send an access key as `X-Api-Key`.";
        throw challenge({ endpoint, context }, new AuthFailure("access-key", "missing", message));
      }
      const address = studioBearer && context.env.address();
      const caller = { local: false, accessKey, grantId, studioBearer, address, origin: context.env.origin };
      const bearerDigest = studioBearer && digest(studioBearer);
      return await serve({
        app,
        endpoint,
        context,
        caller,
        bearerDigest,
        recheck,
        body: body?.json,
        holdBody,
      });
    } catch (error) {
      if (request.method === "POST") body ??= await read();
      return (error instanceof HttpError ? error : ownTrouble(app, error)).response(body?.json);
    } finally {
      if (body?.release) Promise.allSettled(usingBody).then(body.release);
    }
  };
}
