import assert from "node:assert/strict";
import { join } from "node:path";
import type { Launch } from "../harness/client.ts";
import { NODE } from "../harness/node.ts";
import { spawnServer } from "../harness/process.ts";
import type { World } from "../harness/world.ts";
import { buildPackage } from "../pack/build.ts";
import { figure, heading, median, QUICK, row, timed } from "./measure.ts";
import { JSON_HEADERS } from "./requests.ts";
import { atelier, CONTENDERS } from "./servers.ts";
import { HANDSHAKE, HttpConnection, rpc, StdioProcess } from "./wire.ts";

const STARTS = QUICK ? 5 : 11;
/** The first starts fill the runtime's caches, as they do once for a user. */
const WARM_UPS = 2;

async function overHttp(launch: Launch): Promise<number> {
  const started = performance.now();
  const server = await spawnServer(launch);
  const connection = await HttpConnection.open(server.url);
  await connection.prepare({ headers: JSON_HEADERS, body: HANDSHAKE })();
  const list = await connection.prepare({ headers: JSON_HEADERS, body: rpc("tools/list") })();
  const elapsed = performance.now() - started;
  assert.ok(list.includes('"generate_images"'));
  connection.close();
  await server.kill();
  return elapsed;
}

async function overStdio(launch: Launch): Promise<number> {
  const started = performance.now();
  const process = new StdioProcess(launch);
  await process.prepare(HANDSHAKE)();
  const list = await process.prepare(rpc("tools/list"))();
  const elapsed = performance.now() - started;
  assert.ok(list.includes('"generate_images"'));
  await process.kill();
  return elapsed;
}

async function medians(launches: Launch[], time: (launch: Launch) => Promise<number>): Promise<number[]> {
  const times = launches.map((): number[] => []);
  for (let start = 0; start < WARM_UPS + STARTS; start++) {
    for (const [index, launch] of launches.entries()) times[index]?.push(await time(launch));
  }
  return times.map((each) => median(each.slice(WARM_UPS)));
}

function runCommand({ command, ...options }: Launch): Promise<number> {
  return timed(async () =>
    assert.ok((await new Deno.Command(command, { ...options, clearEnv: true }).output()).success)
  );
}

/** The packed build, which has ended by itself once so that Node has saved its compiled code. */
async function packedBuild(world: World): Promise<Launch> {
  const folder = join(world.folder, "packed");
  await buildPackage(join(folder, "package"), folder);
  const launch = { ...atelier(world), command: NODE, args: [join(folder, "package/dist/atelier.js")] };
  await runCommand({ ...launch, args: [...launch.args, "--version"] });
  return launch;
}

export async function benchStartUp(world: World, launches: Launch[]): Promise<void> {
  heading("From process start to the first `tools/list`, in ms", [
    "Transport",
    "Atelier, packed",
    ...CONTENDERS,
    "Packed, as a share of the faster baseline",
  ]);
  const all = [await packedBuild(world), ...launches];
  for (const [label, time] of [["HTTP", overHttp], ["stdio", overStdio]] as const) {
    const times = await medians(all, time);
    const [packed = NaN, _source, ...others] = times;
    row([label, ...times.map(figure), figure(packed / Math.min(...others))]);
  }
  heading("Commands, in ms", ["Command", "Atelier"]);
  for (const command of ["--version", "config cursor", "keys list", "access-keys list", "doctor"]) {
    row([
      `\`${command}\``,
      ...(await medians([atelier(world, {}, command.split(" "))], runCommand)).map(figure),
    ]);
  }
}
