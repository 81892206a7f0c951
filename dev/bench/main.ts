/** `deno task bench [--quick] [requests] [start] [memory] [kv] [paid] [packs]` prints its tables as Markdown. */
import { cpus } from "node:os";
import { print } from "../harness/print.ts";
import { benchKvOperations, benchMemory } from "./footprint.ts";
import { benchPacks } from "./packs.ts";
import { benchPaidWork } from "./paid_work.ts";
import { benchRequests } from "./requests.ts";
import { atelier, baselines, benchWorld } from "./servers.ts";
import { benchStartUp } from "./start_up.ts";

const chosen = Deno.args.filter((arg) => !arg.startsWith("--"));
const node = new TextDecoder().decode(
  (await new Deno.Command("node", { args: ["--version"] }).output()).stdout,
).trim();
print(`${cpus().length} cores of ${cpus()[0]?.model}, Deno ${Deno.version.deno}, Node ${node.slice(1)}`);

await using world = await benchWorld();
const launches = [atelier(world), ...await baselines(world)];
const parts = {
  requests: () => benchRequests(world, launches),
  start: () => benchStartUp(world, launches),
  memory: () => benchMemory(world),
  kv: () => benchKvOperations(world),
  paid: benchPaidWork,
  packs: benchPacks,
};
for (const [name, run] of Object.entries(parts)) {
  if (chosen.length === 0 || chosen.includes(name)) await run();
}
