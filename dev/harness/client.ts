import assert from "node:assert/strict";
import type { CallToolResult, Tool } from "@modelcontextprotocol/client";

// deno-lint-ignore no-explicit-any
export type Loose = any;

export type Args = Record<string, unknown>;

/** What the official 1.x and 2.x clients have in common. */
export interface SdkClient {
  getServerVersion(): { name: string; version: string } | undefined;
  listTools(): Promise<{ tools: Loose[] }>;
  listPrompts(): Promise<Loose>;
  getPrompt(params: Loose): Promise<Loose>;
  listResources(): Promise<Loose>;
  readResource(params: { uri: string }): Promise<Loose>;
  close(): Promise<void>;
}

export interface CallOptions {
  onprogress?: (progress: { progress: number; message?: string }) => void;
  signal?: AbortSignal;
}

/** A real MCP client, with the checks that every result must pass. */
export class TestClient {
  constructor(
    readonly sdk: SdkClient,
    /** The result as it is. An HTTP refusal rejects, with the status in the error's `code` or `status`. */
    readonly raw: (name: string, args?: Args, options?: CallOptions) => Promise<CallToolResult & Loose>,
    readonly sessionId?: string,
  ) {}

  async tools(): Promise<(Tool & Loose)[]> {
    return (await this.sdk.listTools()).tools;
  }

  /** The structured result of a call that must succeed. */
  async call(name: string, args: Args = {}, options?: CallOptions): Promise<Loose> {
    const result = await this.raw(name, args, options);
    assert.ok(!result.isError, `${name} failed: ${result.content[0]?.text}`);
    assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
    return result.structuredContent;
  }

  /** The failure of a call that must fail. */
  async fail(name: string, args: Args = {}): Promise<{ code: string; message: string; meta: Loose }> {
    const result = await this.raw(name, args);
    assert.ok(result.isError, `${name} should have failed, but gave ${result.content[0]?.text}`);
    assert.equal(result.structuredContent, undefined);
    const { code } = result._meta;
    return { code, message: result.content[0].text.slice(`${code}: `.length), meta: result._meta };
  }

  /** Polls a job until it has ended. */
  async finish(jobId: string): Promise<Loose> {
    for (let polls = 0; polls < 20; polls++) {
      const job = await this.call("check_generation", { jobId, wait_seconds: 2 });
      if (job.state !== "queued" && job.state !== "running") return job;
    }
    assert.fail(`Job ${jobId} did not end`);
  }

  close(): Promise<void> {
    return this.sdk.close();
  }
}

export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd?: string;
}

const INFO = { name: "atelier-tests", version: "1.0.0" };

/** The official 1.x client, which speaks the 2025 revisions. It checks results against the listed schemas. */
export async function connectLegacy(transport: Loose): Promise<TestClient> {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const client = new Client(INFO);
  await client.connect(transport);
  await client.listTools();
  return new TestClient(
    client,
    (name, args, options) => client.callTool({ name, arguments: args }, undefined, options),
    transport.sessionId,
  );
}

/** The official 2.x client, pinned to 2026-07-28 unless `era` says otherwise. */
export async function connectCurrent(
  transport: Loose,
  era: "modern" | "legacy" = "modern",
): Promise<TestClient> {
  const { Client } = await import("@modelcontextprotocol/client");
  const client = new Client(
    INFO,
    era === "modern" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {},
  );
  await client.connect(transport);
  // With the list in hand, the client checks each result against its tool's output schema.
  await client.listTools();
  return new TestClient(
    client,
    (name, args, options) => client.callTool({ name, arguments: args }, options),
    transport.sessionId,
  );
}

/** `http` is the 2025 era on the 2.x client; `sdk1` and `sse` use the 1.x client, which takes longer to connect. */
export type HttpKind = "http" | "modern" | "sdk1" | "sse";

export async function connectHttp(
  url: URL,
  kind: HttpKind,
  headers: Record<string, string>,
): Promise<TestClient> {
  const options = { requestInit: { headers } };
  if (kind === "sse") {
    const { SSEClientTransport } = await import("@modelcontextprotocol/sdk/client/sse.js");
    return await connectLegacy(new SSEClientTransport(url, options));
  }
  if (kind === "sdk1") {
    const { StreamableHTTPClientTransport } = await import(
      "@modelcontextprotocol/sdk/client/streamableHttp.js"
    );
    return await connectLegacy(new StreamableHTTPClientTransport(url, options));
  }
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  return await connectCurrent(
    new StreamableHTTPClientTransport(url, options),
    kind === "http" ? "legacy" : "modern",
  );
}

export async function connectStdio(
  launch: Launch,
  kind: "sdk1" | "modern",
): Promise<TestClient & { pid: number }> {
  const { StdioClientTransport } = kind === "sdk1"
    ? await import("@modelcontextprotocol/sdk/client/stdio.js")
    : await import("@modelcontextprotocol/client/stdio");
  const transport = new StdioClientTransport({ ...launch, stderr: "ignore" });
  const client = await (kind === "sdk1" ? connectLegacy(transport) : connectCurrent(transport));
  return Object.assign(client, { pid: transport.pid ?? 0 });
}
