/** An HTTP server for web-standard handlers, on each runtime's own server. */
import { once } from "node:events";
import { IS_DENO } from "./deno.ts";

/** Longer than proxies keep an idle connection, so that they close it first and never write to a closed one. */
const KEEP_ALIVE_MS = 130_000;
const IDLE_CHECK_MS = 20;

export interface Connection {
  remoteAddr: { hostname: string };
}

export type Handler = (request: Request, connection: Connection) => Response | Promise<Response>;

export interface Address {
  hostname: string;
  /** 0 takes any free port. */
  port: number;
}

export interface Listener {
  port: number;
  /** Takes no more connections, and resolves once the replies under way have been sent. */
  shutdown(): Promise<void>;
}

function listenOnDeno(address: Address, handler: Handler): Listener {
  const server = Deno.serve({ ...address, onListen() {} }, handler);
  return { port: server.addr.port, shutdown: () => server.shutdown() };
}

async function listenOnNode({ hostname, port }: Address, handler: Handler): Promise<Listener> {
  const [{ createServer }, { getRequestListener }] = await Promise.all([
    import("node:http"),
    import("@hono/node-server"),
  ]);
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    getRequestListener(
      (request, { incoming }) =>
        handler(request, { remoteAddr: { hostname: incoming.socket.remoteAddress ?? "" } }),
      { hostname, overrideGlobalObjects: false },
    ),
  );
  let unanswered = 0;
  server.on("request", (_, response) => {
    unanswered++;
    response.once("close", () => unanswered--);
  });
  await once(server.listen(port, hostname), "listening");
  const bound = server.address();
  return {
    port: typeof bound === "object" && bound ? bound.port : port,
    async shutdown() {
      // `close` would wait for ever on a connection that has sent no request yet, as browsers and proxies keep.
      const closeIdle = (): void =>
        unanswered === 0 ? server.closeAllConnections() : server.closeIdleConnections();
      const closingIdle = setInterval(closeIdle, IDLE_CHECK_MS);
      await once(server.close(), "close");
      clearInterval(closingIdle);
    },
  };
}

export async function listen(address: Address, handler: Handler): Promise<Listener> {
  return IS_DENO ? listenOnDeno(address, handler) : await listenOnNode(address, handler);
}
