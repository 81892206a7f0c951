import { Buffer } from "node:buffer";
import type {
  JSONRPCMessage,
  JSONRPCRequest,
  RequestId,
  ServerContext,
  Transport,
} from "@modelcontextprotocol/server";
import type { App } from "../../core/app.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";
import type { RequestScope } from "./call_tool.ts";
import { EndpointServer, type Era } from "./protocol.ts";

/** A serialised JSON-RPC message. */
export type Wire = string | Uint8Array<ArrayBuffer>;

interface Pending {
  clientId: RequestId;
  scope: RequestScope;
  notify?: (notification: string) => void;
  resolve(reply: JSONRPCMessage): void;
}

/**
 * One long-lived SDK server for every HTTP request to an endpoint in one protocol era, since making one for
 * each request takes longer than answering it. Requests go in under ids of our own, as clients' ids collide.
 */
export class Exchange {
  #pending = new Map<RequestId | undefined, Pending>();
  #nextId = 0;
  #connected: Promise<void>;
  #list?: { of: unknown; head: Uint8Array };
  #transport: Transport = {
    start: () => Promise.resolve(),
    close: () => Promise.resolve(),
    send: (message, options) => {
      if ("method" in message) {
        this.#pending.get(options?.relatedRequestId)?.notify?.(JSON.stringify(message));
      } else this.#pending.get(message.id)?.resolve(message);
      return Promise.resolve();
    },
  };

  constructor(app: App, private endpoint: Endpoint, era: Era) {
    const pendingOf = ({ mcpReq }: ServerContext): Pending => {
      const pending = this.#pending.get(mcpReq.id);
      if (!pending) throw new Error("A request has no scope");
      return pending;
    };
    const server = new EndpointServer(
      app,
      endpoint,
      (context) => pendingOf(context).scope,
      (context) => pendingOf(context).clientId,
    );
    if (era === "modern") server.pinModern();
    this.#connected = server.connect(this.#transport);
  }

  /** Answers a request that the SDK has classified as valid for this era. */
  async answer(request: JSONRPCRequest, scope: RequestScope, notify?: Pending["notify"]): Promise<Wire> {
    if (request.method !== "tools/list" || request.params?.cursor !== undefined) {
      return JSON.stringify(await this.#dispatch(request, scope, notify));
    }
    // The list is by far the largest reply, so the SDK's answer is serialised once and only the id changes.
    const { tools } = this.endpoint;
    let list = this.#list;
    if (list?.of !== tools) {
      const reply = await this.#dispatch(request, scope);
      if (!("result" in reply)) return JSON.stringify(reply);
      list = this.#list = {
        of: tools,
        head: Buffer.from(`{"jsonrpc":"2.0","result":${JSON.stringify(reply.result)},"id":`),
      };
    }
    return Buffer.concat([list.head, Buffer.from(`${JSON.stringify(request.id)}}`)]);
  }

  async #dispatch(
    request: JSONRPCRequest,
    scope: RequestScope,
    notify?: Pending["notify"],
  ): Promise<JSONRPCMessage> {
    await this.#connected;
    const id = this.#nextId++;
    const reply = await new Promise<JSONRPCMessage>((resolve) => {
      this.#pending.set(id, { clientId: request.id, scope, notify, resolve });
      this.#transport.onmessage?.({ ...request, id });
    });
    this.#pending.delete(id);
    return { ...reply, id: request.id };
  }
}
