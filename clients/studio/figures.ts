/** Money and activity, exactly as Studio counts them. */
import { z } from "zod";
import type { StudioAccount } from "./client.ts";
import { figure, flag, lenient, listOf, text } from "./lenient.ts";
import { ROUTES } from "./routes.ts";
import { type PublicRows, publicRows } from "./rows.ts";

export const Credits = z.object({
  credits: figure,
  sessionCredits: figure,
  videoCredits: figure,
  plan: text,
  subscriptionEndDate: text,
});
const CreditsReply = Credits.omit({ plan: true }).extend({ package: text });

export async function getCredits(account: StudioAccount): Promise<z.infer<typeof Credits>> {
  const reply = await account.call(ROUTES.credits, CreditsReply);
  const { credits, sessionCredits, videoCredits, subscriptionEndDate } = reply;
  return { credits, sessionCredits, videoCredits, plan: reply.package, subscriptionEndDate };
}

/** Studio has no route that checks a token, so this makes its lightest read. */
export async function verifyToken(account: StudioAccount): Promise<void> {
  await account.call(ROUTES.credits, z.unknown());
}

const Figures = z.object({
  currency: text,
  revenue: figure.describe("Main plus reprint revenue, settled payments only."),
  mainRevenue: figure,
  reprintRevenue: figure,
  aiEffectRevenue: figure.describe("Not included in revenue."),
  gatewayRevenue: figure,
  cashVoucherRevenue: figure,
  discountVoucherRevenue: figure,
  paidSessions: figure,
  completedPaidSessions: figure,
});

export const Revenue = z.object({
  found: flag,
  source: text,
  groupBy: text,
  from: text,
  to: text,
  buckets: listOf(z.object({ period: text, ...Figures.shape })),
  totals: listOf(Figures),
  mixedCurrency: flag,
  reconciliation: lenient(z.object({
    lifetimeRevenue: figure,
    bucketedRevenue: figure,
    coversLifetimeTotal: flag,
    unaccounted: figure.describe("With a date filter this is revenue outside the dates, not lost money."),
  })),
});

export function getRevenue(
  account: StudioAccount,
  { groupBy, from, to }: { groupBy?: string; from?: string; to?: string },
): Promise<z.infer<typeof Revenue>> {
  return account.call(ROUTES.revenue, Revenue, { query: { groupBy, from, to } });
}

const pagination = lenient(z.object({ total: figure, totalPages: figure, currentPage: figure }));
const rows = lenient(z.array(z.unknown()));
const PageReply = z.object({ total: figure, pagination, sessions: rows, transactions: rows });

/** The most rows that Studio is known to give at once. */
export const PAGE_SIZES = { sessions: 100, wallet: 50 };

export interface Page extends Partial<PublicRows> {
  total?: number;
  totalPages?: number;
  /** The page that Studio says it sent. */
  page?: number;
}

function toPage({ total, pagination }: z.infer<typeof PageReply>, rows?: PublicRows): Page {
  const { totalPages, currentPage: page } = pagination ?? {};
  return { ...rows, total: total ?? pagination?.total, totalPages, page };
}

export interface SessionQuery {
  startDate?: string;
  endDate?: string;
  projectIds?: string;
  transactionStatus?: string;
  sessionStatus?: string;
  paymentSource?: string;
  limit: number;
  page?: number;
}

export async function getSessions(account: StudioAccount, filter: SessionQuery): Promise<Page> {
  const { startDate, endDate, projectIds, transactionStatus, sessionStatus, paymentSource } = filter;
  const wanted = { startDate, endDate, projectIds, transactionStatus, sessionStatus, paymentSource };
  const query = { ...wanted, limit: filter.limit, page: filter.page };
  const reply = await account.call(ROUTES.sessions, PageReply, { query });
  return toPage(reply, reply.sessions && publicRows(reply.sessions, "sessions"));
}

export async function getWallet(
  account: StudioAccount,
  { from, to, limit, page }: { from?: string; to?: string; limit: number; page?: number },
): Promise<Page> {
  const reply = await account.call(ROUTES.wallet, PageReply, { query: { from, to, limit, page } });
  return toPage(reply, reply.transactions && publicRows(reply.transactions, "wallet"));
}

export const GalleryStats = z.object({ totalCount: figure, activeCount: figure, expiredCount: figure });
const GalleryReply = z.object({ totalCount: figure, stats: lenient(GalleryStats) });

export async function getGalleryStats(
  account: StudioAccount,
  { projectId, includeExpired }: { projectId?: string; includeExpired?: boolean },
): Promise<z.infer<typeof GalleryStats>> {
  const query = { projectId, includeExpired: includeExpired || undefined, limit: 1 };
  const { totalCount, stats } = await account.call(ROUTES.gallery, GalleryReply, { query });
  return { ...stats, totalCount: stats?.totalCount ?? totalCount };
}
