/** Runs the entry point that `deno.json` names, with the test's clock and a file in place of Deploy's database. */
import { systemClock } from "../../common/clock.ts";
import manifest from "../../deno.json" with { type: "json" };
import { FollowingClock } from "../../dev/harness/clock.ts";

const { TEST_FOLDER: folder, TEST_KV: kv } = Deno.env.toObject();
const { now, after, limit } = new FollowingClock(`${folder}/clock`);
Object.assign(systemClock, { now, after, limit });

const { openKv } = Deno;
if (kv === "assigned") {
  Object.defineProperty(Deno, "openKv", { value: () => openKv(`${folder}/data/atelier.sqlite`) });
}
if (kv === "missing") Reflect.deleteProperty(Deno, "openKv");

await import(new URL(`../../${manifest.deploy.runtime.entrypoint}`, import.meta.url).href);
