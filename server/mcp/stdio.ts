import {
  type JSONRPCMessage,
  parseJSONRPCMessage,
  SdkError,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { SECOND } from "../../common/clock.ts";
import { inputText, outputWriter } from "../../common/runtime/stdio.ts";
import type { App } from "../../core/app.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";
import { type Body, checkMessages, ID_WINDOW, idAtEnds, parseBody } from "./body.ts";
import { HttpError } from "./http_error.ts";
import { MAX_KEYED_BODY_BYTES, tooLarge } from "./limits.ts";
import { cancelCall } from "./pending_calls.ts";
import { EndpointServer } from "./protocol.ts";

/** Input that ends this soon after a request comes from a script, which wants its answers however long they take. */
const PIPED_MS = SECOND;

export function localServer(app: App, endpoint: Endpoint): EndpointServer {
  const sender = crypto.randomUUID();
  return new EndpointServer(app, endpoint, ({ mcpReq: { id, signal } }) => {
    // The SDK aborts with the client's reason for a cancellation, and with an error of its own when it closes.
    const passOn = (): void => {
      if (!(signal.reason instanceof SdkError)) cancelCall(app, sender, id);
    };
    if (signal.aborted) queueMicrotask(passOn);
    else signal.addEventListener("abort", passOn);
    return { caller: { local: true }, sender, signal: () => signal };
  });
}

/** Lines of text. Of one that is too long only enough is kept to show that it is, and its end. */
async function* lines(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let [line, end] = ["", ""];
  for await (const chunk of chunks) {
    for (const [index, part] of chunk.split("\n").entries()) {
      if (index > 0) {
        yield line + end;
        [line, end] = ["", ""];
      }
      if (line.length <= MAX_KEYED_BODY_BYTES) line += part;
      else end = (end + part).slice(-ID_WINDOW);
    }
  }
  yield line + end;
}

/**
 * In place of the SDK's own stdio transport, which leaves a bad line unanswered, closes on a long one, and
 * drops the replies still owed when stdin ends.
 */
class LineTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  #output = outputWriter();
  #unanswered = new Set<unknown>();
  #onAnswered?: () => void;
  #lastRequestAt = 0;

  start(): Promise<void> {
    return Promise.resolve();
  }

  close(): Promise<void> {
    this.onclose?.();
    return Promise.resolve();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await this.#write(message);
    if (!("method" in message)) this.#settle(message.id);
  }

  /** Resolves once stdin has ended and every request on it is answered. */
  async readAll(endWaits: () => void): Promise<void> {
    for await (const line of lines(inputText())) {
      if (line.length > MAX_KEYED_BODY_BYTES) {
        await this.#write(new HttpError(413, tooLarge(MAX_KEYED_BODY_BYTES)).reply({ id: idAtEnds(line) }));
      } else if (line.trim()) await this.#receive(parseBody(line));
    }
    if (performance.now() - this.#lastRequestAt > PIPED_MS) endWaits();
    if (this.#unanswered.size > 0) await new Promise<void>((resolve) => this.#onAnswered = resolve);
  }

  async #receive({ json, refusal }: Body): Promise<void> {
    if (refusal) return await this.#write(refusal.reply(json));
    let message: JSONRPCMessage;
    try {
      checkMessages(json);
      message = parseJSONRPCMessage(json);
    } catch (error) {
      const refusal = error instanceof HttpError
        ? error
        : new HttpError(400, "Each line must be one JSON-RPC message.");
      return await this.#write(refusal.reply(json));
    }
    if ("method" in message) {
      if (message.method === "notifications/cancelled") this.#settle(message.params?.requestId);
      // A subscription is answered only when the connection closes.
      else if ("id" in message && message.method !== "subscriptions/listen") {
        this.#unanswered.add(message.id);
        this.#lastRequestAt = performance.now();
      }
    }
    this.onmessage?.(message);
  }

  #write(message: object): Promise<void> {
    return this.#output(`${JSON.stringify(message)}\n`);
  }

  #settle(id: unknown): void {
    this.#unanswered.delete(id);
    if (this.#unanswered.size === 0) this.#onAnswered?.();
  }
}

/** Serves both protocol eras on stdin and stdout, until stdin closes. */
export async function serveLocal(app: App, endpoint: Endpoint, endWaits: () => void): Promise<void> {
  const transport = new LineTransport();
  const connection = serveStdio(() => localServer(app, endpoint), { transport });
  await transport.readAll(endWaits);
  await connection.close();
}
