/** What the three simulators share: a loopback listener, a request log and network-level faults. */

export interface SeenRequest {
  method: string;
  path: string;
  query: Record<string, string>;
  headers: Record<string, string>;
  body: string;
}

export type NetworkFault =
  /** Answers with this, and the request has no effect. */
  | { kind: "reply"; status: number; body?: string; headers?: Record<string, string> }
  /** The request takes effect, then the connection breaks. */
  | { kind: "lose-reply" }
  /** The request takes effect, then a gateway answers in HTML. */
  | { kind: "gateway"; status: 502 | 504 }
  /** The request takes effect, and its body starts but never ends. */
  | { kind: "stall" };

/** `"POST /api/filters"` (a prefix of method and path), or a test of the whole request. */
export type Match = string | ((request: SeenRequest) => boolean);

export interface Hold {
  /** Resolves when the request has arrived (`before`) or has taken effect (`after`). */
  reached: Promise<SeenRequest>;
  release(): void;
}

interface Rule {
  match: Match;
  times: number;
  apply(request: SeenRequest, run: () => Promise<Response>): Promise<Response>;
}

interface Server {
  port: number;
  shutdown(): Promise<void>;
}

export interface SimulatorOptions {
  now?: () => number;
  port?: number;
  /** Off for the benchmark and long runs, where the log would only grow. */
  recordRequests?: boolean;
  /** In place of Deno's server, for the demo, which runs under Node too. */
  serve?: (handler: (request: Request) => Promise<Response>) => Server;
}

function matches(match: Match, request: SeenRequest): boolean {
  return typeof match === "string" ? `${request.method} ${request.path}`.startsWith(match) : match(request);
}

/** A reply that promises more bytes than it sends, which a client sees as a broken connection. */
export function brokenReply(start = "{", type = "application/json"): Response {
  const bytes = new TextEncoder().encode(start);
  const headers = { "content-type": type, "content-length": String(bytes.length + 1000) };
  return new Response(ReadableStream.from([bytes]), { headers });
}

function serveOnDeno(port: number, handler: (request: Request) => Promise<Response>): Server {
  const server = Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, handler);
  return { port: server.addr.port, shutdown: () => server.shutdown() };
}

export class Network {
  readonly url: string;
  readonly requests: SeenRequest[] = [];
  /** Asked about each request that no rule matched: the source of random faults in long runs. */
  chaos?: (request: SeenRequest) => NetworkFault | undefined;
  #rules: Rule[] = [];
  #closing = Promise.withResolvers<void>();
  #server: Server;

  constructor(
    private handler: (request: Request) => Response | Promise<Response>,
    private options: SimulatorOptions = {},
  ) {
    const handle = (request: Request) => this.#handle(request);
    this.#server = options.serve?.(handle) ?? serveOnDeno(options.port ?? 0, handle);
    this.url = `http://127.0.0.1:${this.#server.port}`;
  }

  /** Resolves when the simulator closes, for handlers that hang on purpose. */
  get closed(): Promise<void> {
    return this.#closing.promise;
  }

  seen(match: Match): SeenRequest[] {
    return this.requests.filter((request) => matches(match, request));
  }

  inject(match: Match, fault: NetworkFault, times = 1): void {
    this.#rules.push({ match, times, apply: (_request, run) => this.#fail(fault, run) });
  }

  /** Stops the next matching request, before or after it takes effect, until released. */
  hold(match: Match, when: "before" | "after" = "after"): Hold {
    const reached = Promise.withResolvers<SeenRequest>();
    const released = Promise.withResolvers<void>();
    const apply: Rule["apply"] = async (request, run) => {
      const response = when === "after" ? await run() : undefined;
      reached.resolve(request);
      await Promise.race([released.promise, this.closed]);
      return response ?? await run();
    };
    this.#rules.push({ match, times: 1, apply });
    return { reached: reached.promise, release: released.resolve };
  }

  clearFaults(): void {
    this.#rules = [];
    this.chaos = undefined;
  }

  async close(): Promise<void> {
    this.#closing.resolve();
    await this.#server.shutdown();
  }

  async #handle(request: Request): Promise<Response> {
    const recording = this.options.recordRequests ?? true;
    if (!recording && !this.chaos && this.#rules.length === 0) return await this.handler(request);
    const { method, headers } = request;
    const url = new URL(request.url);
    const body = await request.text();
    const query = Object.fromEntries(url.searchParams);
    const seen = { method, path: url.pathname, query, headers: Object.fromEntries(headers), body };
    if (recording) this.requests.push(seen);
    const run = async () =>
      await this.handler(new Request(url, { method, headers, body: body || undefined }));
    const rule = this.#rules.find((rule) => rule.times > 0 && matches(rule.match, seen));
    if (rule) {
      rule.times--;
      return await rule.apply(seen, run);
    }
    const fault = this.chaos?.(seen);
    return await (fault ? this.#fail(fault, run) : run());
  }

  async #fail(fault: NetworkFault, run: () => Promise<Response>): Promise<Response> {
    if (fault.kind === "reply") return new Response(fault.body, fault);
    await (await run()).arrayBuffer();
    if (fault.kind === "lose-reply") return brokenReply();
    if (fault.kind === "gateway") {
      const headers = { "content-type": "text/html" };
      return new Response(`<html><h1>${fault.status} Gateway error</h1></html>`, {
        status: fault.status,
        headers,
      });
    }
    const closed = this.closed;
    const body = (async function* () {
      yield new TextEncoder().encode(" ");
      await closed;
    })();
    return new Response(ReadableStream.from(body), { headers: { "content-type": "application/json" } });
  }
}
