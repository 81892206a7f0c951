import assert from "node:assert/strict";
import { SECOND } from "../../common/clock.ts";
import { waitUpTo } from "../../core/waiting.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { TestClock } from "../../dev/harness/clock.ts";

Deno.test("a wait ends 45 s after its call began, however long the call took to reach it", async () => {
  const clock = new TestClock();
  const never = new AbortController().signal;
  const context: Loose = {
    app: { clock, closing: never },
    signal: never,
    calledAt: clock.now() - 30 * SECOND,
  };
  const tick = () => new Promise((resolve) => setTimeout(resolve, 5));
  await waitUpTo(context, 45, async ({ signal }) => {
    clock.advance(10 * SECOND);
    await tick();
    assert.equal(signal.aborted, false);
    clock.advance(5 * SECOND);
    await tick();
    assert.equal(signal.aborted, true);
  });
});
