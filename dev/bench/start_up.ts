import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import type { Launch } from "../harness/client.ts";
import { spawnServer } from "../harness/process.ts";
import { JSON_HEADERS } from "./contenders.ts";
import { figure, heading, medianTimes, QUICK, row, timed } from "./measure.ts";
import { atelier, bareWorld, baselines, CONTENDERS, packedAtelier } from "./servers.ts";
import { HANDSHAKE, HttpConnection, rpc, StdioProcess } from "./wire.ts";

const STARTS = QUICK ? 3 : 7;
/** The packed build saves its compile cache once it has run for 2 s. */
const FIRST_RUN_MS = 3000;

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

function medians(launches: Launch[], time: (launch: Launch) => Promise<number>): Promise<number[]> {
  return medianTimes(launches.map((launch) => () => time(launch)), { turns: STARTS });
}

/** Fills the runtime's caches, as a user's first start does. */
async function runOnce(launch: Launch): Promise<void> {
  const [server, process] = [await spawnServer(launch), new StdioProcess(launch)];
  await process.prepare(HANDSHAKE)();
  await setTimeout(FIRST_RUN_MS);
  await Promise.all([server.kill(), process.kill()]);
}

function runCommand({ command, ...options }: Launch): Promise<number> {
  return timed(async () =>
    assert.ok((await new Deno.Command(command, { ...options, clearEnv: true }).output()).success)
  );
}

export async function benchStartUp(): Promise<void> {
  await using world = await bareWorld();
  const ours = [await packedAtelier(world), atelier(world)];
  const launches = [...ours, ...await baselines(world)];
  await Promise.all(launches.map(runOnce));
  const names = ["Atelier packed, Node", "Atelier from source, Deno"];
  heading("From process start to the first `tools/list`, in ms", [
    "Transport",
    ...names,
    ...CONTENDERS.slice(1),
  ]);
  for (const [label, time] of [["HTTP", overHttp], ["stdio", overStdio]] as const) {
    row([label, ...(await medians(launches, time)).map(figure)]);
  }
  heading("Commands, in ms", ["Command", ...names]);
  for (const command of ["--version", "keys list", "doctor"]) {
    const commands = ours.map((launch) => ({ ...launch, args: [...launch.args, ...command.split(" ")] }));
    row([`\`${command}\``, ...(await medians(commands, runCommand)).map(figure)]);
  }
}
