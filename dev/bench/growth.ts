/** The same pages and builds with ten times as much behind them. */
import assert from "node:assert/strict";
import pLimit from "p-limit";
import { spawnServer } from "../harness/process.ts";
import { callAdmin } from "../harness/release.ts";
import { ADMIN_TOKEN, type World } from "../harness/world.ts";
import { type Call, modernRequest, tool } from "./contenders.ts";
import { figure, heading, medianTimes, QUICK, row, timed } from "./measure.ts";
import { largePackMs } from "./packs.ts";
import { atelier, benchWorld } from "./servers.ts";
import { HttpConnection, type HttpRequest } from "./wire.ts";

/** Each is more than a page, so that both sizes answer with as many rows. */
const SMALL = { assets: 60, accessKeys: 60, providerKeys: 25, packNodes: 200 };
const PAGE = 20;
const TURNS = { turns: QUICK ? 11 : 101, warmUps: QUICK ? 5 : 50 };
/** The one that the admin API lists unless told otherwise. */
const WORKSPACE = "local";

function worldOf(times: number): Promise<World> {
  const keysOf = ({ pixellab }: World): string =>
    Array.from({ length: SMALL.providerKeys * times }, () => pixellab.addAccount().key).join();
  return benchWorld({ env: (world) => ({ PIXELLAB_API_KEYS: keysOf(world) }) });
}

/** Each asset is made by a job of its own. A new process then serves them, so that neither size is the warmer. */
async function fill(world: World, times: number) {
  const key = await world.accessKey({ workspace: WORKSPACE });
  const client = await world.connect({ key });
  const numbers = (count: number): number[] => [...Array(count * times).keys()];
  await pLimit(16).map(numbers(SMALL.assets), async (n) => {
    const made = await client.call("create_map_object", { description: `rock ${n}`, width: 32, height: 32 });
    assert.equal((await client.finish(made.jobId)).state, "done");
  });
  await pLimit(16).map(
    numbers(SMALL.accessKeys),
    (n) => callAdmin(world.server, "POST /mcp-keys", { name: `key ${n}` }),
  );
  await world.server.stop();
  return { world, key, server: await spawnServer(atelier(world)) };
}

type Page = [label: string, request: (key: string) => HttpRequest, expected: string];

function toolPage(label: string, call: Call): Page {
  return [label, (key) => modernRequest(call, key), call.expected];
}

function adminPage(path: string, expected: string, query = `limit=${PAGE}`): Page {
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const request = {
    method: "GET",
    path: `/api/v1/admin/${path}${path.includes("?") ? "&" : "?"}${query}`,
    headers,
  };
  return [`Admin API, \`${path}\``, () => request, expected];
}

const PAGES: Page[] = [
  toolPage("`list_assets`", tool("list_assets", {}, "next_cursor")),
  toolPage("`list_assets`, a word that all have", tool("list_assets", { query: "rock" }, "next_cursor")),
  toolPage(
    "`create_map_object`, dry run",
    tool(
      "create_map_object",
      { description: "a well", width: 32, height: 32, dry_run: true },
      "estimated_cost",
    ),
  ),
  adminPage("assets", "rock"),
  adminPage("jobs", "rock"),
  adminPage("mcp-keys", '"workspace"'),
  adminPage("keys", '"masked"'),
  adminPage("jobs?state=failed", '"items":[]'),
  adminPage("jobs?caller=local", '"items":[]'),
  adminPage("audit", "mcp_key.create"),
  adminPage("usage", '"accessKeyLabel"'),
  adminPage("usage/summary", '"accessKeyLabel"', ""),
  adminPage("workspaces", '"accessKeys"'),
  adminPage("status?brief=true", '"warnings"', ""),
  // These depend on every provider key.
  adminPage("status", '"warnings"', ""),
  adminPage("keys/health", '"states"', ""),
  toolPage("`get_balance`", tool("get_balance", {}, "free_slots")),
];

function compare(label: string, [small = NaN, large = NaN]: number[]): void {
  row([label, figure(small), figure(large), `${figure(large / small)}x`]);
}

/** Times a paid call as far as its receipt, which is after its key was chosen from the whole pool. */
async function creating(
  { world, key, server }: Awaited<ReturnType<typeof fill>>,
): Promise<() => Promise<number>> {
  const client = await world.connect({ server, key });
  return async () => {
    let jobId = "";
    const ms = await timed(async () => {
      ({ jobId } = await client.call("create_map_object", {
        description: crypto.randomUUID(),
        width: 32,
        height: 32,
      }));
    });
    assert.equal((await client.finish(jobId)).state, "done");
    return ms;
  };
}

async function pageRows(): Promise<void> {
  await using small = await worldOf(1);
  await using large = await worldOf(10);
  const sizes = [await fill(small, 1), await fill(large, 10)];
  for (const [label, request, expected] of PAGES) {
    const connections = await Promise.all(sizes.map(({ server }) => HttpConnection.open(server.url)));
    const works = connections.map((connection, index) => {
      const ask = connection.prepare(request(sizes[index]?.key ?? ""));
      return () =>
        timed(async () => {
          const reply = await ask();
          if (!reply.includes(expected)) {
            throw new Error(`${label} answered ${reply.toString().slice(0, 600)}`);
          }
        });
    });
    compare(label, await medianTimes(works, TURNS));
    connections.forEach((connection) => connection.close());
  }
  compare("`create_map_object`, sent", await medianTimes(await Promise.all(sizes.map(creating)), TURNS));
  await Promise.all(sizes.map(({ server }) => server.kill()));
}

export async function benchGrowth(): Promise<void> {
  const { assets, accessKeys, providerKeys, packNodes } = SMALL;
  heading(
    `With ${assets} assets and jobs, ${accessKeys} access keys, ${providerKeys} PixelLab keys or ${packNodes} pack ` +
      "nodes, and with ten times as many, in ms",
    ["Work", "Small", "Ten times", "Ratio"],
  );
  await pageRows();
  const packs = [await largePackMs(packNodes), await largePackMs(10 * packNodes)];
  compare("Building a pack of free edits", packs.map(({ build }) => build));
  compare("Quoting it, with one node changed", packs.map(({ quote }) => quote));
}
