/** Requests a second through each interface, beside the baselines. */
import type { Launch } from "../harness/client.ts";
import { type ServerProcess, spawnServer } from "../harness/process.ts";
import type { World } from "../harness/world.ts";
import { CREDITS, finishedCharacter, legacy, LIST, modern, overSse, tool } from "./contenders.ts";
import { figure, heading, race, type Rate, row, showRate } from "./measure.ts";
import { atelier, bareProxy, baselines, benchWorld, CONTENDERS } from "./servers.ts";
import { HANDSHAKE, rpc, StdioProcess } from "./wire.ts";

const SESSIONS = tool("get_sessions", { limit: 100 }, '"returned":100');

function compare(label: string, [ours, deno, node, bare]: (Rate | undefined)[]): void {
  const best = [deno, node].filter((rate) => rate !== undefined).sort((a, b) => b.perSecond - a.perSecond)[0];
  if (!ours || !best) throw new Error(`${label} has nothing to compare`);
  row([
    label,
    ...[ours, deno, node].map(showRate),
    `${figure(ours.perSecond / best.perSecond)}x`,
    bare ? `${figure(bare.perSecond / best.perSecond)}x` : "–",
  ]);
}

export async function benchRequests(): Promise<void> {
  await using world = await benchWorld();
  const [onDeno, onNode] = await baselines(world);
  const launches = [atelier(world), onDeno, onNode, bareProxy(onDeno)];
  const servers = await Promise.all(launches.map(spawnServer));
  const [ours, deno, node, bare] = servers as [ServerProcess, ServerProcess, ServerProcess, ServerProcess];
  try {
    const bearer = world.studio.issueToken("device");
    const key = await world.accessKey();
    const { get: character } = await finishedCharacter(await world.connect({ key, server: ours }));

    heading("Requests a second (p99)", ["Request", ...CONTENDERS, "Against the faster", "A bare proxy"]);
    const compared = [["`tools/list`", LIST], ["`get_credits`", CREDITS], [
      "`get_sessions`, 100 rows",
      SESSIONS,
    ]] as const;
    for (const [label, call] of compared) {
      const ceiling = call === CREDITS ? bare : undefined;
      compare(
        `${label}, 2025`,
        await race(
          [ours, deno, node, ceiling].map((server) => server && legacy(server, call, bearer)),
          call.expected,
        ),
      );
      if (call === SESSIONS) continue;
      compare(
        `${label}, 2026`,
        await race(
          [ours, deno, undefined, ceiling].map((server) => server && modern(server, call, bearer)),
          call.expected,
        ),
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
    compare(
      "`get_credits`, SSE, one at a time",
      await race(
        [overSse(ours, CREDITS, bearer), undefined, overSse(node, CREDITS, bearer)],
        CREDITS.expected,
      ),
    );
    await benchStdio(world, launches);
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
    const contenders = processes.map((each) => ({
      open: () => Promise.resolve({ asks: [each.prepare(rpc(CREDITS.method, CREDITS.params))], close() {} }),
    }));
    compare("`get_credits`, stdio, one at a time", await race(contenders, CREDITS.expected));
  } finally {
    await Promise.all(processes.map((each) => each.kill()));
  }
}
