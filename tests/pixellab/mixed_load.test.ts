import assert from "node:assert/strict";
import { hash } from "node:crypto";
import type { Database } from "../../store/database.ts";
import { getJob, scanActiveJobs } from "../../core/jobs/records.ts";
import { assetIdOfUpstream } from "../../core/library/records.ts";
import type { Fault } from "../../dev/simulators/pixellab/mod.ts";
import type { Args, TestClient } from "../../dev/harness/client.ts";
import { eventually } from "../../dev/harness/world.ts";
import { startLab } from "./support.ts";

const CALLS = 300;
const CALLERS = 10;
const FAULTS: Fault[] = [
  "create-slots",
  "animation-slots",
  "quota",
  "not-ready",
  429,
  529,
  "heavy-load",
];
const EXPECTED_ERRORS = [
  "provider_quota_exhausted",
  "resource_failed",
  "resource_not_ready",
  "provider_keys_busy",
  "upstream_error",
];

/** A seeded source of whole numbers below a bound. */
function dice(seed: number) {
  let rolls = 0;
  return (bound: number) => hash("sha256", `${seed} ${rolls++}`, "buffer").readUInt32BE() % bound;
}

/** Waits for each open job in turn, so one that sticks fails the test and a long backlog does not. */
async function drained(db: Database) {
  for await (const { id } of scanActiveJobs(db)) {
    await eventually(async () => (await getJob(db, id))?.endedAt, `job ${id} to end`);
  }
}

Deno.test("300 mixed calls from two processes over 10 keys: no wrong key, lost resource or double charge", async () => {
  const plans = Array.from(
    { length: 10 },
    (_, i) => ({ generations: 1500 + 50 * i, slots: i % 3 === 0 ? 3 : 8 }),
  );
  await using t = await startLab(plans, { durations: { create: 30, animate: 30 } });
  const servers = [t.world.server, await t.world.spawn()];
  const roll = dice(4);
  t.lab.setChaos(() => roll(12) === 0 ? FAULTS[roll(FAULTS.length)] : undefined);
  t.lab.network.chaos = ({ method, path }) =>
    method === "POST" && /create-|map-objects/.test(path) && roll(25) === 0
      ? { kind: "lose-reply" }
      : undefined;

  const errors: string[] = [];
  const accepted: { client: TestClient; jobId: string; words: string }[] = [];
  let calls = 0;

  async function caller(clients: TestClient[]) {
    const characters: string[] = [];
    while (calls < CALLS) {
      const words = `number ${++calls}.`;
      const character_id = characters[roll(characters.length || 1)];
      const choices: [string, Args][] = [
        ["create_character", { description: words, mode: "standard", n_directions: 4 }],
        ["create_map_object", { description: words, width: 32, height: 32 }],
        ["create_character_state", { character_id, edit_description: words }],
        ["animate_character", {
          character_id,
          action_description: words,
          directions: ["south", "east", "north", "west"],
        }],
        ["update_character_tags", { character_id, tags: [words] }],
        ["list_characters", {}],
        ...Array(4).fill(["get_character", { character_id, include_preview: false }]),
      ];
      const [tool = "", args] = choices[character_id ? roll(choices.length) : 0] ?? [];
      const client = clients[roll(2)] as TestClient;
      const { isError, _meta, structuredContent: result } = await client.raw(tool, args);
      if (isError) errors.push(_meta.code);
      else if (result.jobId) accepted.push({ client, jobId: result.jobId, words });
      if (tool.startsWith("create_character") && result?.id) characters.push(result.id);
    }
  }

  const ticker = setInterval(() => t.world.clock.skip(100), 25);
  try {
    await Promise.all(Array.from({ length: CALLERS }, async () => {
      const key = await t.world.accessKey();
      await caller(await Promise.all(servers.map((server) => t.world.connect({ server, key }))));
    }));
  } finally {
    clearInterval(ticker);
  }
  t.lab.clearFaults();
  const { db } = t.world.server.app;
  // Any faster, and on a loaded machine the waiting jobs' own timers take all the time there is.
  await t.world.clock.race(drained(db), 100);

  assert.deepEqual(t.lab.wrongKeyCalls, []);
  for (const { id, job } of t.lab.assets.values()) {
    assert.ok(job.failure || await assetIdOfUpstream(db, "pixellab", id), `${id} is not recorded`);
  }
  const bought = t.lab.ledger.flatMap(({ description, jobIds, directions = [] }) =>
    jobIds.flatMap((id, i) => t.lab.jobs.get(id)?.failure ? [] : description + (directions[i] ?? ""))
  );
  assert.equal(new Set(bought).size, bought.length);
  for (const { client, jobId, words } of accepted) {
    const { state } = await client.finish(jobId);
    assert.equal(state === "done", bought.some((item) => item.startsWith(words)), `${words} is ${state}`);
  }
  assert.ok(t.lab.ledger.length > 75, `only ${t.lab.ledger.length} purchases`);
  assert.deepEqual(errors.filter((code) => ![...EXPECTED_ERRORS, "outcome_unknown"].includes(code)), []);
});
