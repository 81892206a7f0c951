/** What a workspace has spent on Seedream, and what its caller has left. Ark itself offers no balance. */
import { z } from "zod";
import { CURRENCIES } from "../../clients/ark/models.ts";
import { DAY, isoTime, utcDay } from "../../common/clock.ts";
import type { ToolContext } from "../context.ts";
import { lastQuotaError } from "../keys/quota_errors.ts";
import { money } from "../library/asset.ts";
import { sumOf } from "../spending/amounts.ts";
import { type Usage, workspaceUsage } from "../spending/ledger.ts";
import { type Limit, limitsLeft } from "../spending/limits.ts";
import { arkClient } from "./ark.ts";

const period = z.object({
  images: z.number(),
  unknown_images: z.number().describe("May have been billed, so they are part of estimated_spend."),
  estimated_spend: money,
});

const imageLimit = z.object({ images: z.number(), left: z.number(), resets_at: z.string() }).optional();

export const quotaOutput = z.object({
  today: period,
  this_month: period,
  daily_limit: imageLimit,
  monthly_limit: imageLimit,
  last_quota_error: z.object({ code: z.string(), message: z.string(), at: z.string() }).optional(),
  note: z.string(),
});

function total(usage: Usage[], currency: string): z.infer<typeof period> {
  const ark = usage.filter(({ provider }) => provider === "ark");
  return {
    images: sumOf(ark, ({ count }) => count),
    unknown_images: sumOf(ark, ({ unknownCount }) => unknownCount),
    estimated_spend: { amount: sumOf(ark, ({ cost }) => cost[currency]), currency },
  };
}

/** A day never has more left than its month, and then gains nothing until the month ends. */
function viewLimit(
  limits: (Limit & { left: number })[],
  wanted: Limit["period"],
): z.infer<typeof imageLimit> {
  const own = limits.find(({ period }) => period === wanted);
  const binding = wanted === "daily" ? limits[0] : own;
  return own && binding && { images: own.limit, left: binding.left, resets_at: isoTime(binding.resetsAt) };
}

export async function viewQuota(
  { app, caller: { accessKey } }: ToolContext,
  workspace: string,
): Promise<z.infer<typeof quotaOutput>> {
  const { db } = app;
  const now = app.clock.now();
  const days = Array.from({ length: new Date(now).getUTCDate() }, (_, back) => utcDay(now - back * DAY));
  const [usage, limits = [], error] = await Promise.all([
    Promise.all(days.map((day) => workspaceUsage(db, workspace, day))),
    accessKey && limitsLeft(db, accessKey, "ark", now),
    lastQuotaError(db, "ark"),
  ]);
  const currency = CURRENCIES[arkClient(app).platform.region];
  return {
    today: total(usage[0] ?? [], currency),
    this_month: total(usage.flat(), currency),
    daily_limit: viewLimit(limits, "daily"),
    monthly_limit: viewLimit(limits, "monthly"),
    last_quota_error: error && { ...error, at: isoTime(error.at) },
    note:
      "Ark offers no balance to an API key: see its console. These are this workspace's calls, by UTC day, " +
      "at list prices. describe_image and models of unknown price are not in the spend.",
  };
}
