/**
 * The benchmark's clients. They share two cores with the servers, so they do no more than find the end of each
 * reply and check that it is the right one: a full HTTP or MCP client would be the thing measured.
 */
import { Buffer } from "node:buffer";
import type { Launch } from "../harness/client.ts";

/** Sends one request and resolves with the bytes of its reply, which the next request may overwrite. */
export type Ask = () => Promise<Buffer>;

export interface HttpRequest {
  method?: string;
  path?: string;
  headers: Record<string, string>;
  body?: string;
}

const BUFFER_BYTES = 2 * 1024 * 1024;

export class HttpConnection {
  #buffer = Buffer.allocUnsafe(BUFFER_BYTES);

  private constructor(private socket: Deno.TcpConn, private host: string) {}

  static async open(url: string): Promise<HttpConnection> {
    const { hostname, port, host } = new URL(url);
    const socket = await Deno.connect({ hostname, port: Number(port) });
    socket.setNoDelay(true);
    return new HttpConnection(socket, host);
  }

  prepare({ method = "POST", path = "/mcp", headers, body = "" }: HttpRequest): Ask {
    const lines = Object.entries({ host: this.host, "content-length": Buffer.byteLength(body), ...headers });
    const bytes = Buffer.from(
      `${method} ${path} HTTP/1.1\r\n${lines.map((line) => line.join(": ") + "\r\n").join("")}\r\n${body}`,
    );
    return async () => {
      for (let sent = 0; sent < bytes.length;) sent += await this.socket.write(bytes.subarray(sent));
      return await this.#reply();
    };
  }

  close(): void {
    this.socket.close();
  }

  async #reply(): Promise<Buffer> {
    let size = 0;
    let total: number | "chunked" | undefined;
    while (true) {
      const read = await this.socket.read(this.#buffer.subarray(size));
      if (!read) throw new Error("The server closed the connection");
      size += read;
      if (total === undefined) {
        const headEnd = this.#buffer.subarray(0, size).indexOf("\r\n\r\n");
        if (headEnd < 0) continue;
        const length = /content-length: (\d+)/i.exec(this.#buffer.toString("latin1", 0, headEnd))?.[1];
        total = length === undefined ? "chunked" : headEnd + 4 + Number(length);
      }
      const isWhole = total === "chunked"
        ? this.#buffer.toString("latin1", size - 7, size) === "\r\n0\r\n\r\n"
        : size >= total;
      if (isWhole) return this.#buffer.subarray(0, size);
    }
  }
}

/** Splits a byte stream into messages that end with `terminator`, for one request at a time. */
export function messageReader(stream: ReadableStream<Uint8Array>, terminator: string): Ask {
  const reader = stream.getReader();
  return async () => {
    const chunks: Buffer[] = [];
    let tail = "";
    while (!tail.endsWith(terminator)) {
      const { value } = await reader.read();
      if (!value) throw new Error("The stream ended");
      const chunk = Buffer.from(value.buffer, value.byteOffset, value.length);
      chunks.push(chunk);
      tail = tail.slice(-2) + chunk.toString("latin1", Math.max(0, chunk.length - 2));
    }
    return chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
  };
}

export function rpc(method: string, params?: object): string {
  return JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
}

export const HANDSHAKE = rpc("initialize", {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "bench", version: "1" },
});

export class StdioProcess {
  #child: Deno.ChildProcess;
  #input: WritableStreamDefaultWriter<Uint8Array>;
  #next: Ask;

  constructor({ command, ...options }: Launch) {
    const args = [...options.args, "--stdio"];
    this.#child = new Deno.Command(command, {
      ...options,
      args,
      clearEnv: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "null",
    }).spawn();
    this.#input = this.#child.stdin.getWriter();
    this.#next = messageReader(this.#child.stdout, "\n");
  }

  prepare(message: string): Ask {
    const bytes = Buffer.from(`${message}\n`);
    return () => (this.#input.write(bytes), this.#next());
  }

  async kill(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.#child.status;
  }
}

/** Opens the 2024 transport. Each request is a POST, and its reply the next message on the stream. */
export async function openSse(url: string, headers: Record<string, string>) {
  const stop = new AbortController();
  const { body } = await fetch(`${url}/sse`, { headers, signal: stop.signal });
  const next = messageReader(body ?? ReadableStream.from([]), "\n\n");
  const path = /data: (\S+)/.exec((await next()).toString())?.[1];
  const connection = await HttpConnection.open(url);
  return {
    prepare(message: string): Ask {
      const post = connection.prepare({ path, headers, body: message });
      return async () => {
        let [, reply] = await Promise.all([post(), next()]);
        while (!reply.includes("data:")) reply = await next();
        return reply;
      };
    },
    close: () => (connection.close(), stop.abort()),
  };
}
