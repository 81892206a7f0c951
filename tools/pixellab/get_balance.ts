import { z } from "zod";
import { dueForProbe, keyState, slotLimit, slotsInUse } from "../../core/keys/choice.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { freeFinishedSlots } from "../../core/pixellab/assets.ts";
import { pixelLabPool } from "../../core/pixellab/upstream.ts";

export default defineTool({
  name: "get_balance",
  title: "Get the PixelLab balance",
  description:
    "Call this before a large batch, or after a quota error, for what this server's PixelLab accounts " +
    "have left in all. Free.",
  input: z.object({}),
  output: z.object({
    generations: z.number().optional().describe("Absent while no account's balance is known."),
    credits_usd: z.number().optional().describe("Spent once an account has no generations."),
    free_slots: z.number().describe("Jobs that can start now. An animation takes one for each direction."),
    total_slots: z.number(),
    accounts: z.number(),
    unchecked_accounts: z.number().optional().describe(
      "Those whose balance is not known, and so not counted.",
    ),
  }),
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  async run(_args, { app }) {
    const pool = pixelLabPool(app);
    const { defaultSlots } = pool.provider;
    // Throws no_provider_key, as a balance of nothing would hide the cause.
    await pool.any();
    const stale = await pool.list();
    const probes = dueForProbe(stale, app.clock.now()).map(({ id }) => pool.refresh(id));
    await Promise.all([...probes, freeFinishedSlots(app, stale)]);

    const now = app.clock.now();
    const keys = (await pool.list()).filter((key) => !key.disabled && pool.takesNewWork(key));
    const balances = keys.flatMap(({ balance }) => balance ?? []);
    const ready = keys.filter((key) => keyState(key, defaultSlots, now) === "ready");
    const sum = (numbers: number[]): number => Math.round(numbers.reduce((a, b) => a + b, 0) * 100) / 100;
    return {
      generations: balances[0] && sum(balances.map(({ generations }) => generations)),
      credits_usd: balances[0] && sum(balances.map(({ credits }) => credits)),
      free_slots: sum(ready.map((key) => slotLimit(key, defaultSlots) - slotsInUse(key, now))),
      total_slots: sum(keys.map((key) => slotLimit(key, defaultSlots))),
      accounts: keys.length,
      unchecked_accounts: keys.length - balances.length || undefined,
    };
  },
});
