/** The account's own data. Days run from midnight UTC. */

import type { Hono } from "hono";
import { z } from "zod";
import { count, id, query, reader, Refusal } from "./guards.ts";
import type { Account, Device, Project, Session } from "./types.ts";
import { iso, MINUTE, type World } from "./world.ts";

const day = z.iso.date().optional();
const page = count(1_000_000, 1);

/** Stands for the tens of kilobytes of screen design in every booth document. */
const SCREENS = Object.fromEntries(
  ["welcome", "frame", "checkout", "capture", "filter", "result"].map((screen) => [screen, {
    elements: Array.from({ length: 40 }, (_, index) => ({
      id: `${screen}-element-${index}`,
      type: index % 3 ? "text" : "image",
      box: { x: 40, y: index * 48, width: 1000, height: 44 },
    })),
  }]),
);

export function projectDocument(account: Account, project: Project): object {
  return { ...project, ownerEmail: account.email, screens: SCREENS };
}

export function ownProject(account: Account, projectId: string): Project {
  const project = account.projects.find(({ _id }) => _id === projectId);
  if (!project) throw new Refusal(404, "Project not found");
  return project;
}

function between<T extends { createdAt: string }>(rows: T[], from = "0000", to = "9999"): T[] {
  return rows.filter(({ createdAt }) => createdAt.slice(0, 10) >= from && createdAt.slice(0, 10) <= to);
}

function figures(paid: Session[]): { currency: string; revenue: number }[] {
  return [...Map.groupBy(paid, ({ currency }) => currency)].map(([currency, rows]) => {
    const sum = (value: (row: Session) => number): number =>
      rows.reduce((total, row) => total + value(row), 0);
    const channel = (source: string): number => sum((row) => row.paymentSource === source ? takings(row) : 0);
    return {
      currency,
      revenue: sum(takings),
      mainRevenue: sum((row) => row.amount),
      reprintRevenue: sum((row) => row.reprintAmount),
      aiEffectRevenue: sum((row) => row.aiEffectAmount),
      gatewayRevenue: channel("gateway"),
      cashVoucherRevenue: channel("cash-voucher"),
      discountVoucherRevenue: channel("discount-voucher"),
      paidSessions: rows.length,
      completedPaidSessions: rows.filter((row) => row.sessionStatus === "completed").length,
    };
  }).sort((a, b) => a.currency.localeCompare(b.currency));
}

function takings(session: Session): number {
  return session.amount + session.reprintAmount;
}

function revenueSummary(account: Account, groupBy: "month" | "day", from?: string, to?: string): object {
  const everPaid = account.sessions.filter((session) => session.transactionStatus === "settlement");
  const paid = between(everPaid, from, to);
  const periods = Map.groupBy(paid, ({ createdAt }) => createdAt.slice(0, groupBy === "day" ? 10 : 7));
  const totals = figures(paid);
  const lifetime = figures(everPaid);
  const lifetimeRevenue = lifetime.length > 1 ? null : lifetime[0]?.revenue ?? 0;
  const bucketedRevenue = totals[0]?.revenue ?? 0;
  return {
    found: paid.length > 0,
    source: "sessions",
    groupBy,
    from: from ?? null,
    to: to ?? null,
    buckets: [...periods].sort(([a], [b]) => b.localeCompare(a))
      .flatMap(([period, rows]) => figures(rows).map((row) => ({ period, ...row }))),
    totals,
    mixedCurrency: totals.length > 1,
    reconciliation: {
      lifetimeRevenue,
      bucketedRevenue,
      coversLifetimeTotal: paid.length === everPaid.length,
      unaccounted: lifetimeRevenue === null ? null : lifetimeRevenue - bucketedRevenue,
    },
  };
}

function blanked(device: Device): object {
  const { deviceId, projectId, isOnline, livenessTier: _tier, ...readings } = device;
  return {
    deviceId,
    projectId,
    isOnline,
    ...Object.fromEntries(Object.keys(readings).map((key) => [key, null])),
  };
}

export function readRoutes(app: Hono, world: World): void {
  function paged<T>(rows: T[], asked: { page: number; limit: number }) {
    const currentPage = world.faults.ignorePage ? 1 : asked.page;
    const items = rows.slice((currentPage - 1) * asked.limit, currentPage * asked.limit);
    return { items, currentPage, total: rows.length, totalPages: Math.ceil(rows.length / asked.limit) };
  }

  app.get("/api/credits", (c) => Response.json(reader(world, c).credits));

  app.get("/api/projects", (c) => {
    const account = reader(world, c);
    const asked = query(c, { id: z.string().optional() });
    if (asked.id) return c.json(projectDocument(account, ownProject(account, asked.id)));
    const projects = account.projects.map((project) => projectDocument(account, project));
    return c.json(world.faults.wrapProjects ? { projects } : projects);
  });

  app.get("/api/device-monitoring", (c) => {
    const { devices } = reader(world, c);
    if (world.faults.monitoringDown) throw new Refusal(500, "Failed to fetch device monitoring data");
    for (const device of devices) {
      // A device that is switched on keeps sending heartbeats, however far the clock moves.
      const isStale = device.lastSeenAt && Date.parse(device.lastSeenAt) < world.now() - 2 * MINUTE;
      if (device.isOnline && isStale) device.lastSeenAt = iso(world.now() - 20_000);
    }
    return c.json({ devices: world.faults.nullDeviceFields ? devices.map(blanked) : devices });
  });

  app.get("/api/sessions", (c) => {
    const account = reader(world, c);
    const asked = query(c, {
      startDate: day,
      endDate: day,
      projectIds: z.string().transform((list) => list.split(",")).pipe(z.array(id)).optional(),
      transactionStatus: z.string().optional(),
      sessionStatus: z.string().optional(),
      paymentSource: z.string().optional(),
      limit: count(100, 20),
      page,
    });
    const exact = ["transactionStatus", "sessionStatus", "paymentSource"] as const;
    const rows = between(account.sessions, asked.startDate, asked.endDate).filter((row) =>
      (asked.projectIds?.includes(row.projectId) ?? true) &&
      exact.every((key) => !asked[key] || asked[key] === row[key])
    );
    const { items, total, ...pagination } = paged(rows, asked);
    return c.json({ total, pagination, sessions: items });
  });

  app.get("/api/gallery", (c) => {
    const account = reader(world, c);
    const asked = query(c, {
      projectId: id.optional(),
      includeExpired: z.enum(["true", "false"]).optional(),
      limit: count(100, 12),
    });
    const stats = { totalCount: 0, activeCount: 0, expiredCount: 0 };
    for (const [projectId, { active, expired }] of Object.entries(account.media)) {
      if (asked.projectId && asked.projectId !== projectId) continue;
      stats.activeCount += active;
      stats.expiredCount += expired;
      stats.totalCount += active + expired;
    }
    const totalCount = asked.includeExpired === "true" ? stats.totalCount : stats.activeCount;
    const media = Array.from({ length: Math.min(asked.limit, totalCount) }, (_, index) => ({
      key: `${account.email}/guest-photos/${index}.jpg`,
    }));
    return c.json({ totalCount, stats, media });
  });

  app.get("/api/me/revenue-summary", (c) => {
    const account = reader(world, c);
    const asked = query(c, { groupBy: z.enum(["month", "day"]).default("month"), from: day, to: day });
    return c.json(revenueSummary(account, asked.groupBy, asked.from, asked.to));
  });

  app.get("/api/wallet-transactions", (c) => {
    const account = reader(world, c);
    const asked = query(c, { from: day, to: day, limit: count(50, 10), page });
    const { items, total, totalPages } = paged(between(account.wallet, asked.from, asked.to), asked);
    return c.json({ transactions: items, pagination: { total, totalPages } });
  });
}
