/** Requests a second through each interface, beside the baselines where they can serve the same request. */
import type { Launch } from "../harness/client.ts";
import { type ServerProcess, spawnServer } from "../harness/process.ts";
import { ADMIN_TOKEN, type World } from "../harness/world.ts";
import { type Contender, figure, heading, race, type Rate, row, showRate } from "./measure.ts";
import { CONTENDERS } from "./servers.ts";
import { HANDSHAKE, HttpConnection, type HttpRequest, openSse, rpc, StdioProcess } from "./wire.ts";

const CONNECTIONS = 16;
export const JSON_HEADERS = {
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
};

interface Call {
  method: string;
  params?: { name?: string; arguments?: object; uri?: string };
  /** Something that only the right reply holds. */
  expected: string;
}

const tool = (name: string, args: object, expected: string): Call => ({
  method: "tools/call",
  params: { name, arguments: args },
  expected,
});
const LIST: Call = { method: "tools/list", expected: '"inputSchema"' };
const CREDITS = tool("get_credits", {}, '"credits":120');
const SESSIONS = tool("get_sessions", { limit: 100 }, '"returned":100');

function overHttp(url: string, request: () => HttpRequest | Promise<HttpRequest>): Contender {
  return {
    async open() {
      const connections = await Promise.all(
        Array.from({ length: CONNECTIONS }, () => HttpConnection.open(url)),
      );
      return {
        asks: await Promise.all(connections.map(async (each) => each.prepare(await request()))),
        close: () => connections.forEach((each) => each.close()),
      };
    },
  };
}

/** Each connection is a 2025 client of its own, which sends back the session id if the server issued one. */
function legacy({ url }: ServerProcess, { method, params }: Call, token: string): Contender {
  return overHttp(url, async () => {
    const headers: Record<string, string> = { ...JSON_HEADERS, authorization: `Bearer ${token}` };
    const handshake = await fetch(`${url}/mcp`, { method: "POST", headers, body: HANDSHAKE });
    await handshake.text();
    const session = handshake.headers.get("mcp-session-id");
    if (session) headers["mcp-session-id"] = session;
    return { headers: { ...headers, "mcp-protocol-version": "2025-11-25" }, body: rpc(method, params) };
  });
}

function modern({ url }: ServerProcess, { method, params }: Call, token: string): Contender {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const headers = {
    ...JSON_HEADERS,
    authorization: `Bearer ${token}`,
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": method,
  };
  const name = params?.name ?? params?.uri;
  return overHttp(url, () => ({
    headers: name ? { ...headers, "mcp-name": name } : headers,
    body: rpc(method, { ...params, _meta }),
  }));
}

function overSse({ url }: ServerProcess, { method, params }: Call, token: string): Contender {
  return {
    async open() {
      const stream = await openSse(url, { ...JSON_HEADERS, authorization: `Bearer ${token}` });
      await stream.prepare(HANDSHAKE)();
      return { asks: [stream.prepare(rpc(method, params))], close: stream.close };
    },
  };
}

function compare(label: string, [ours, ...theirs]: (Rate | undefined)[]): void {
  const best = theirs.filter((rate) => rate !== undefined).sort((a, b) => b.perSecond - a.perSecond)[0];
  if (!ours || !best) throw new Error(`${label} has nothing to compare`);
  row([
    label,
    ...[ours, ...theirs].map(showRate),
    `${figure(ours.perSecond / best.perSecond)}x`,
    figure(ours.p99 / best.p99),
  ]);
}

export async function benchRequests(world: World, launches: Launch[]): Promise<void> {
  const servers = await Promise.all(launches.map(spawnServer));
  const [ours, deno, node] = servers as [ServerProcess, ServerProcess, ServerProcess];
  try {
    const bearer = world.studio.issueToken("device");
    const key = await world.accessKey();
    const client = await world.connect({ key, server: ours });
    const { id } = await client.call("create_character", { description: "a knight" });
    const character = tool(
      "get_character",
      { character_id: id, include_preview: false },
      '"status":"completed"',
    );
    await client.call("get_character", { character_id: id, wait_seconds: 5 });

    heading("Requests a second (p99)", ["Request", ...CONTENDERS, "Against the faster", "p99 ratio"]);
    const compared = [["`tools/list`", LIST], ["`get_credits`", CREDITS], [
      "`get_sessions`, 100 rows",
      SESSIONS,
    ]] as const;
    for (const [label, call] of compared) {
      compare(
        `${label}, 2025`,
        await race(servers.map((server) => legacy(server, call, bearer)), call.expected),
      );
      compare(
        `${label}, 2026`,
        await race([modern(ours, call, bearer), modern(deno, call, bearer), undefined], call.expected),
      );
    }
    const proxied = [
      legacy(ours, character, key),
      legacy(deno, CREDITS, bearer),
      legacy(node, CREDITS, bearer),
    ];
    compare(
      "`get_character` with an access key, against their `get_credits`",
      await race(proxied, '"structuredContent"'),
    );
    for (const [label, call] of compared.slice(0, 2)) {
      compare(
        `${label}, SSE, one at a time`,
        await race([overSse(ours, call, bearer), undefined, overSse(node, call, bearer)], call.expected),
      );
    }
    await benchStdio(world, launches);

    const { jobId } = await client.call("generate_images", { prompt: "a lake", size: "1K" });
    const alone: [string, Call, string][] = [
      ["`search_docs`", tool("search_docs", { query: "printer paper jam" }, '"resultCount"'), bearer],
      ["`get_fleet_status`", tool("get_fleet_status", {}, "Bandung"), bearer],
      ["`get_revenue_summary`, by day", tool("get_revenue_summary", { groupBy: "day" }, '"totals"'), bearer],
      ["`list_characters`", tool("list_characters", {}, id), key],
      [
        "`generate_images`, dry run",
        tool("generate_images", { prompt: "a lake", dry_run: true }, '"cost"'),
        key,
      ],
      ["`list_images`", tool("list_images", {}, jobId), key],
      ["`check_generation`, with a preview", tool("check_generation", { jobId }, '"state":"done"'), key],
      ["A card", {
        method: "resources/read",
        params: { uri: "ui://widget/sprite.html" },
        expected: "mcp-app",
      }, key],
    ];
    heading("Atelier alone: requests a second (p99)", ["Request", "Atelier"]);
    for (const [label, call, token] of alone) {
      row([label, showRate((await race([modern(ours, call, token)], call.expected))[0])]);
    }
    for (
      const [path, expected] of [["keys/health", '"providers"'], ["mcp-keys", '"workspace"'], ["jobs", jobId]]
    ) {
      const request = {
        method: "GET",
        path: `/api/v1/admin/${path}`,
        headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      };
      row([
        `Admin API, \`${path}\``,
        showRate((await race([overHttp(ours.url, () => request)], expected))[0]),
      ]);
    }
  } finally {
    await Promise.all(servers.map((server) => server.kill()));
  }
}

async function benchStdio(world: World, launches: Launch[]): Promise<void> {
  const processes = launches.map((launch) => new StdioProcess(launch));
  try {
    await Promise.all(processes.map((each) => each.prepare(HANDSHAKE)()));
    await processes[0]?.prepare(rpc("tools/call", { name: "connect_account" }))();
    world.studio.approveDeviceFlow();
    for (
      const [label, { method, params, expected }] of [["`tools/list`", LIST], [
        "`get_credits`",
        CREDITS,
      ]] as const
    ) {
      const contenders = processes.map((each) => ({
        open: () => Promise.resolve({ asks: [each.prepare(rpc(method, params))], close() {} }),
      }));
      compare(`${label}, stdio, one at a time`, await race(contenders, expected));
    }
  } finally {
    await Promise.all(processes.map((each) => each.kill()));
  }
}
