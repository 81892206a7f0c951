import { z } from "zod";
import { CURRENCIES, roundMoney } from "../../clients/ark/models.ts";
import { DAY, isoTime, nextUtcMidnight, utcDay } from "../../common/clock.ts";
import { usedToday } from "../../core/spending/limits.ts";
import { type Usage, workspaceUsage } from "../../core/spending/ledger.ts";
import { lastQuotaError } from "../../core/keys/quota_errors.ts";
import { workspaceAccess } from "../_access.ts";
import type { ToolContext } from "../../core/context.ts";
import { defineTool } from "../_tool.ts";
import { arkClient } from "../../core/seedream/ark.ts";
import { money } from "../../core/seedream/output.ts";

const period = z.object({
  images: z.number(),
  unknown_images: z.number().describe("May have been billed, so they are part of estimated_spend."),
  estimated_spend: money,
});

const dailyLimit = z.object({ images: z.number(), left: z.number(), resets_at: z.string() });

function total(usage: Usage[], currency: string): z.infer<typeof period> {
  const sum = (of: (entry: Usage) => number): number =>
    usage.reduce((sum, entry) => sum + (entry.provider === "ark" ? of(entry) : 0), 0);
  return {
    images: sum(({ count }) => count),
    unknown_images: sum(({ unknownCount }) => unknownCount),
    estimated_spend: { amount: roundMoney(sum(({ cost }) => cost[currency] ?? 0)), currency },
  };
}

async function limitOf(
  { app, caller: { accessKey } }: ToolContext,
): Promise<z.infer<typeof dailyLimit> | undefined> {
  const images = accessKey?.dailyLimits.ark;
  if (!accessKey || images === undefined) return undefined;
  const now = app.clock.now();
  const left = Math.max(0, images - await usedToday(app.db, accessKey.id, "ark", now));
  return { images, left, resets_at: isoTime(nextUtcMidnight(now)) };
}

export default defineTool({
  name: "get_quota",
  title: "Seedream usage",
  description: "Call when asked how many Seedream images were made, what they cost or how many are left, " +
    "or after a quota error. Counts this workspace's own calls; Ark offers no balance. Free.",
  input: z.object({}),
  output: z.object({
    today: period,
    this_month: period,
    daily_limit: dailyLimit.optional(),
    last_quota_error: z.object({ code: z.string(), message: z.string(), at: z.string() }).optional(),
    note: z.string(),
  }),
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  access: workspaceAccess,
  async run(_args, context, workspace) {
    const { db, clock } = context.app;
    const now = clock.now();
    const days = Array.from({ length: new Date(now).getUTCDate() }, (_, back) => utcDay(now - back * DAY));
    const usage = await Promise.all(days.map((day) => workspaceUsage(db, workspace, day)));
    const currency = CURRENCIES[arkClient(context.app).region];
    const error = await lastQuotaError(db, "ark");
    return {
      today: total(usage[0] ?? [], currency),
      this_month: total(usage.flat(), currency),
      daily_limit: await limitOf(context),
      last_quota_error: error && { ...error, at: isoTime(error.at) },
      note:
        "Ark offers no balance to an API key: see its console. These are this workspace's calls, by UTC day, " +
        "at list prices. describe_image and models of unknown price are not in the spend.",
    };
  },
});
