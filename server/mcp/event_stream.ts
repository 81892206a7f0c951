import { Buffer } from "node:buffer";
import { streamSSE } from "hono/streaming";
import { MINUTE, SECOND, sleep } from "../../common/clock.ts";
import type { App } from "../../core/app.ts";
import { asFailure } from "../../core/failures.ts";
import type { RouteContext } from "../routes.ts";
import type { Wire } from "./exchange.ts";

/** Deploy may stop an instance that has sent nothing for 5 s. */
const HEARTBEAT_MS = 4 * SECOND;
/** What a client does not read stays in our memory, so one that has stopped reading is dropped. */
const STALL_MS = MINUTE;

export interface EventStream {
  send(data: Wire, event?: string): Promise<void>;
  /** Aborts when the client has gone, or its credential is no longer valid. */
  ended: AbortSignal;
}

export function wireText(wire: Wire): string {
  return typeof wire === "string" ? wire : Buffer.from(wire.buffer, wire.byteOffset, wire.length).toString();
}

/** An event stream that lasts as long as `produce` runs, with heartbeats that also ask `stillAllowed`. */
export function eventStream(
  app: App,
  context: RouteContext,
  stillAllowed: (() => Promise<unknown>) | undefined,
  produce: (stream: EventStream) => Promise<void>,
): Response {
  const response = streamSSE(context, async (sse) => {
    const ended = new AbortController();
    sse.onAbort(() => ended.abort());
    const beat = async (): Promise<void> => {
      while (true) {
        await sleep(app.clock, HEARTBEAT_MS, ended.signal);
        if (ended.signal.aborted) return;
        // A busy database is no verdict, and the next beat asks again.
        if (stillAllowed && !await stillAllowed().catch(() => true)) return ended.abort();
        const cancel = app.clock.limit(STALL_MS, () => sse.abort());
        await sse.write(": keep-alive\n\n").finally(cancel);
      }
    };
    app.background("heartbeat", beat);
    try {
      const send = (data: Wire, event = "message"): Promise<void> =>
        sse.writeSSE({ event, data: wireText(data) });
      await produce({ send, ended: ended.signal });
    } catch (error) {
      // Hono would print it whole, and not as a line of the log.
      asFailure(app, error);
    } finally {
      ended.abort();
    }
  });
  response.headers.set("cache-control", "no-cache, no-transform");
  response.headers.set("x-accel-buffering", "no");
  return response;
}
