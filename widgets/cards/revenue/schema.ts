import { z } from "zod";
import { flag, list, maybe, number, text } from "../kit/fields.ts";

const figures = z.object({
  currency: text,
  revenue: number,
  aiEffectRevenue: number,
  gatewayRevenue: number,
  cashVoucherRevenue: number,
  discountVoucherRevenue: number,
  paidSessions: number,
});

const bucket = figures.extend({ period: text });

export const revenueSummary = z.object({
  found: flag,
  from: text,
  to: text,
  buckets: list(bucket),
  totals: list(figures),
  reconciliation: maybe(z.object({ coversLifetimeTotal: flag })),
});

export type Figures = z.infer<typeof figures>;
export type Bucket = z.infer<typeof bucket>;
export type RevenueSummary = z.infer<typeof revenueSummary>;
