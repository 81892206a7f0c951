import assert from "node:assert/strict";
import { setImmediate as settle } from "node:timers/promises";
import * as fc from "fast-check";
import { MemoryBudget } from "../../core/library/memory_budget.ts";

function startBudget() {
  const budget = new MemoryBudget(90, 60);
  const holders: { owner: string; bytes: number; release(): void }[] = [];
  const ask = (owner: string, bytes: number) =>
    budget.reserve(owner, bytes).then((release) => holders.push({ owner, bytes, release }));
  return { holders, ask };
}

Deno.test("a workspace's backlog of large inputs does not hold up another's", async () => {
  const { holders, ask } = startBudget();
  for (const owner of "aaaaaccccc") ask(owner, 44);
  ask("b", 44);
  const served = [];
  for (await settle(); holders[0]; await settle()) {
    served.push(holders[0].owner);
    holders.shift()?.release();
  }
  assert.equal(served.join(""), "acacbacacac");

  for (const owner of "aaa") ask(owner, 44);
  await ask("b", 20);
  assert.deepEqual(holders.map(({ owner }) => owner), ["a", "b"]);
});

Deno.test("every request is served, within the total and its owner's share", async () => {
  const requests = fc.array(fc.tuple(fc.constantFrom("a", "b", "c"), fc.integer({ min: 0, max: 60 })));
  const property = fc.asyncProperty(requests, fc.nat(), async (asked, pick) => {
    const { holders, ask } = startBudget();
    const heldBy = (owners: string) =>
      holders.reduce((sum, { owner, bytes }) => sum + (owners.includes(owner) ? bytes : 0), 0);
    for (const [owner, bytes] of asked) ask(owner, bytes);
    let served = 0;
    for (await settle(); holders.length > 0; await settle(), served++) {
      assert.ok(heldBy("abc") <= 90 && [..."abc"].every((owner) => heldBy(owner) <= 60));
      holders.splice(pick % holders.length, 1)[0]?.release();
    }
    assert.equal(served, asked.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
