import { z } from "zod";
import { isoTime } from "../../common/clock.ts";
import type { ToolContext } from "../context.ts";
import { dueForProbe, freeSlots, keyState, slotLimit } from "../keys/choice.ts";
import type { ProviderKey } from "../keys/records.ts";
import { sumOf } from "../spending/amounts.ts";
import { limitsLeft } from "../spending/limits.ts";
import { pixelLabPool } from "./upstream.ts";

export const balanceOutput = z.object({
  generations: z.number().optional().describe(
    "In the whole pool. Absent while no account's balance is known.",
  ),
  credits_usd: z.number().optional().describe("Spent once an account has no generations."),
  your_limit: z.object({
    daily: z.number().optional(),
    monthly: z.number().optional(),
    left: z.number(),
    resets_at: z.string(),
  }).optional()
    .describe("The generations that your access key may spend. `left` is of the tighter limit."),
  free_slots: z.number().describe("Jobs that can start now. An animation takes one for each direction."),
  total_slots: z.number(),
  accounts: z.number(),
  unchecked_accounts: z.number().optional().describe("Those whose balance is not known, and so not counted."),
});

export async function poolBalance({ app, caller }: ToolContext): Promise<z.input<typeof balanceOutput>> {
  const pool = pixelLabPool(app);
  const { defaultSlots } = pool.provider;
  const known = await pool.list();
  // A balance that was read before some work ended lacks that work's bill.
  const billed = known.filter(({ disabled, workEndedAt, probedAt = 0 }) =>
    !disabled && (workEndedAt ?? -1) >= probedAt
  );
  const due = new Set([...dueForProbe(known, app.clock.now()), ...billed]);
  await Promise.all([...due].map(({ id }) => pool.refresh(id)));

  const isWorking = (key: ProviderKey): boolean => !key.disabled && pool.takesNewWork(key);
  let keys = (due.size > 0 ? await pool.list() : known).filter(isWorking);
  if (keys.length === 0) {
    // This revives a key or throws why there is none, as a balance of nothing would hide the cause.
    await pool.call(undefined, ({ secret }) => pool.provider.probe(secret));
    keys = (await pool.list()).filter(isWorking);
  }
  const now = app.clock.now();
  const balances = keys.flatMap(({ balance }) => balance ?? []);
  const ready = keys.filter((key) => keyState(key, defaultSlots, now) === "ready");
  const { accessKey } = caller;
  const [tighter] = accessKey ? await limitsLeft(app.db, accessKey, "pixellab", now) : [];
  return {
    generations: balances[0] && sumOf(balances, ({ generations }) => generations),
    credits_usd: balances[0] && sumOf(balances, ({ credits }) => credits),
    your_limit: tighter && {
      daily: accessKey?.dailyLimits.pixellab,
      monthly: accessKey?.monthlyLimits.pixellab,
      left: tighter.left,
      resets_at: isoTime(tighter.resetsAt),
    },
    free_slots: sumOf(ready, (key) => freeSlots(key, defaultSlots, now)),
    total_slots: sumOf(keys, (key) => slotLimit(key, defaultSlots)),
    accounts: keys.length,
    unchecked_accounts: keys.length - balances.length || undefined,
  };
}
