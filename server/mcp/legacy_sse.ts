/** The 2024 transport: replies arrive on a stream that the client opened earlier, perhaps with another process. */
import { DAY, SECOND, sleep } from "../../common/clock.ts";
import { Mutex } from "../../common/exclusive.ts";
import { endSession, issueSession, postToSession, sessionMail } from "../../core/accounts/sessions.ts";
import { type App, service } from "../../core/app.ts";
import { enabledToolsets } from "../../tools/_toolsets.ts";
import { type Admitted, withSession } from "./admission.ts";
import { type EventStream, eventStream, wireText } from "./event_stream.ts";
import type { Wire } from "./exchange.ts";
import { HttpError } from "./http_error.ts";
import { answer, applyCancellations, classify, requestsOf, scopeOf, throwChallenge } from "./messages.ts";
import { admitStream } from "./stream_limit.ts";

/** How long a POST waits for a quick reply, so that a refused credential can still be a 401. */
const CHALLENGE_WAIT_MS = SECOND;
const POLL_MS = { busy: 20, idle: SECOND };

const streamsBySession = service(() => new Map<string, EventStream>());

export async function closeSession(app: App, id: string): Promise<void> {
  await endSession(app, id);
  await Promise.all(enabledToolsets(app.settings).map(({ sessionEnded }) => sessionEnded?.(app, id)));
}

/** A stream that stays open until its client, its credential or the server goes. */
async function holdStream(
  admitted: Admitted,
  run: (stream: EventStream) => Promise<void>,
): Promise<Response> {
  const { app, context, recheck } = admitted;
  const release = await admitStream(admitted);
  return eventStream(
    app,
    context,
    recheck,
    (stream) => run({ ...stream, ended: AbortSignal.any([stream.ended, app.closing]) }).finally(release),
  );
}

/** The optional GET stream of Streamable HTTP. Nothing is ever announced on it, as no list change is. */
export async function openIdleStream(admitted: Admitted): Promise<Response> {
  await withSession(admitted, admitted.context.req.header("mcp-session-id"));
  return await holdStream(admitted, ({ ended }) => sleep(admitted.app.clock, DAY, ended));
}

export function openLegacyStream(admitted: Admitted): Promise<Response> {
  const { app, caller, context } = admitted;
  const id = issueSession(app, caller, { forStream: true });
  return holdStream(admitted, async (stream) => {
    streamsBySession(app).set(id, stream);
    // Polling slows as the stream stays quiet, since hosted KV bills each read.
    let lastMail = app.clock.now();
    const pollMs = (): number =>
      Math.min(POLL_MS.idle, POLL_MS.busy + Math.abs(app.clock.now() - lastMail) / 10);
    try {
      await stream.send(`${context.env.url.pathname}?sessionId=${id}`, "endpoint");
      for await (const message of sessionMail(app, id, { pollMs, signal: stream.ended })) {
        lastMail = app.clock.now();
        await stream.send(message);
      }
    } finally {
      streamsBySession(app).delete(id);
      app.background("session_end", () => closeSession(app, id));
    }
  });
}

/** The request runs here, on its own credentials. Only the reply travels to the stream. */
export async function postToLegacyStream(admitted: Admitted): Promise<Response> {
  const { app, context } = admitted;
  const id = context.env.url.searchParams.get("sessionId");
  if (!id) {
    throw new HttpError(405, "Open this path with GET first, or use Streamable HTTP at /mcp.", {
      headers: { allow: "GET" },
    });
  }
  const local = streamsBySession(app).get(id);
  const caller = await withSession(admitted, id, { holdsStream: local !== undefined });
  const classified = classify(admitted);
  if (classified.era === "modern") {
    throw new HttpError(400, "This protocol version is served by POST at /mcp.");
  }
  const scope = scopeOf(admitted, caller, () => local?.ended ?? app.closing);
  applyCancellations(admitted, scope.sender);
  const requests = await requestsOf(admitted, true);
  if (requests.length === 0) return new Response(null, { status: 202 });

  const inOrder = new Mutex();
  const deliver = (wire: Wire): Promise<void> =>
    inOrder.run(id, () => local ? local.send(wire) : postToSession(app, id, wireText(wire)));
  const reply = answer(admitted, classified, requests, scope, (notice) => deliver(notice).catch(() => {}));
  admitted.holdBody(reply);
  const timeUp = Promise.withResolvers<void>();
  const cancelTimer = app.clock.after(CHALLENGE_WAIT_MS, timeUp.resolve);
  await Promise.race([reply, timeUp.promise]).finally(cancelTimer);
  throwChallenge(admitted, scope);
  app.background("sse_reply", async () => await deliver(await reply));
  return new Response(null, { status: 202 });
}

export function serveSse(admitted: Admitted): Promise<Response> {
  const { method } = admitted.context.req;
  if (method === "GET") return openLegacyStream(admitted);
  if (method === "POST") return postToLegacyStream(admitted);
  throw new HttpError(405, "Open this path with GET.", { headers: { allow: "GET, POST" } });
}
