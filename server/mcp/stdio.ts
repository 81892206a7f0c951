import { Buffer } from "node:buffer";
import process from "node:process";
import { PassThrough } from "node:stream";
import { isJSONRPCResponse, type JSONRPCMessage, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import type { App } from "../../tools/_app.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";
import { MAX_KEYED_BODY_BYTES, tooLarge } from "./limits.ts";
import { EndpointServer } from "./protocol.ts";
import { tidyMessage } from "./quirks.ts";

export function localServer(app: App, endpoint: Endpoint): EndpointServer {
  return new EndpointServer(
    app,
    endpoint,
    ({ mcpReq }) => ({ caller: { local: true }, signal: () => mcpReq.signal }),
  );
}

/** Knows which requests are unanswered, because the SDK's transport drops them when its input ends. */
class DrainingTransport extends StdioServerTransport {
  #unanswered = new Set<unknown>();
  #drained?: () => void;

  override start(): Promise<void> {
    const deliver = this.onmessage;
    this.onmessage = (message) => {
      if ("method" in message && "id" in message && message.method !== "subscriptions/listen") {
        this.#unanswered.add(message.id);
      }
      if ("method" in message && message.method === "notifications/cancelled") {
        this.#settle(message.params?.requestId);
      }
      tidyMessage(message);
      deliver?.(message);
    };
    return super.start();
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    try {
      await super.send(message);
    } finally {
      if (isJSONRPCResponse(message)) this.#settle(message.id);
    }
  }

  override close(): Promise<void> {
    this.#unanswered.clear();
    this.#drained?.();
    return super.close();
  }

  async drained(): Promise<void> {
    if (this.#unanswered.size > 0) await new Promise<void>((resolve) => this.#drained = resolve);
  }

  #settle(id: unknown): void {
    this.#unanswered.delete(id);
    if (this.#unanswered.size === 0) this.#drained?.();
  }
}

/** Whole lines only: the SDK's buffer copies itself for every chunk, and closes the connection when it is full. */
async function* wholeLines(chunks: AsyncIterable<string>, onTooLong: () => void): AsyncGenerator<string> {
  let partial: string | undefined = "";
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf("\n") + 1;
    if (end > 0) {
      yield partial === undefined ? chunk.slice(chunk.indexOf("\n") + 1, end) : partial + chunk.slice(0, end);
      partial = "";
    }
    if (partial === undefined) continue;
    partial += chunk.slice(end);
    if (partial.length <= MAX_KEYED_BODY_BYTES) continue;
    partial = undefined;
    onTooLong();
  }
  if (partial) yield `${partial}\n`;
}

/** Serves both protocol eras on stdin and stdout. Resolves once stdin has closed and every request is answered. */
export async function serveLocal(app: App, endpoint: Endpoint): Promise<void> {
  const input = new PassThrough();
  const transport = new DrainingTransport(input, process.stdout, { maxBufferSize: Infinity });
  const connection = serveStdio(() => localServer(app, endpoint), { transport });
  const refuse = (): void => {
    const error = { code: ProtocolErrorCode.InvalidRequest, message: tooLarge(MAX_KEYED_BODY_BYTES) };
    transport.send({ jsonrpc: "2.0", error }).catch(() => {});
  };
  for await (const lines of wholeLines(Deno.stdin.readable.pipeThrough(new TextDecoderStream()), refuse)) {
    await new Promise((resolve) => input.write(Buffer.from(lines), resolve));
  }
  await transport.drained();
  await connection.close();
}
