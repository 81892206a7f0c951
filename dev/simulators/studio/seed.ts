/** Believable data for an account. The figures repeat from run to run; ids do not. */

import type { Account, Device, Project, Session, WalletRow } from "./types.ts";
import { DAY, hex, HOUR, iso, MINUTE, objectId, pick, seeded, type World } from "./world.ts";

const HISTORY_DAYS = 60;
const RETENTION_DAYS = 30;
const newestFirst = (a: { createdAt: string }, b: { createdAt: string }): number =>
  a.createdAt < b.createdAt ? 1 : -1;

export function newAccount(world: World, email: string): Account {
  const account: Account = {
    email,
    projects: [],
    devices: [],
    sessions: [],
    wallet: [],
    media: {},
    credits: { credits: 0, sessionCredits: 0, videoCredits: 0, package: "free", subscriptionEndDate: null },
    filters: [],
    frames: [],
    threads: [],
    drafts: [],
    limits: { framesPerDay: 10, draftsPerHour: 10 },
    framesUsed: {},
    hasOwnSample: false,
  };
  world.accounts.push(account);
  return account;
}

export function newProject(
  world: World,
  account: Account,
  fields: Partial<Project> & { title: string },
): Project {
  const project = {
    _id: objectId(),
    isActive: true,
    isPublic: false,
    country: "ID",
    resolvedCurrency: "IDR",
    screenSize: { width: 1080, height: 1920 },
    createdAt: iso(world.now()),
    updatedAt: iso(world.now()),
    captureMode: "standard",
    frameIds: [],
    filterIds: [],
    settings: {},
    ...fields,
  };
  account.projects.push(project);
  return project;
}

function oldBooth(world: World, account: Account, title: string, fields: Partial<Project> = {}): Project {
  return newProject(world, account, {
    title,
    slug: world.freeSlug(title.toLowerCase().replaceAll(" ", "-")),
    createdAt: iso(world.now() - 120 * DAY),
    updatedAt: iso(world.now() - (3 + account.projects.length * 5) * DAY),
    ...fields,
  });
}

function addDevice(world: World, account: Account, project: Project, fields: Partial<Device>): void {
  account.devices.push({
    deviceId: `DB-${hex(4).toUpperCase()}`,
    projectId: project._id,
    projectName: project.title,
    appVersion: "3.8.2",
    closedReason: null,
    cameraStatus: "connected",
    printerStatus: "ready",
    internetStatus: "online",
    lastSeenAt: iso(world.now() - 20_000),
    lastActivityAt: iso(world.now() - 4 * MINUTE),
    closedAt: null,
    cpuUsagePercent: 23,
    ramUsagePercent: 54,
    diskFreeGB: 182.4,
    livenessTier: "live",
    isOnline: true,
    ...fields,
  });
}

interface Trade {
  price: number;
  perDay: number;
  /** Trades only on every nth day before today. */
  everyDays?: number;
}

function addSessions(world: World, account: Account, project: Project, trade: Trade): void {
  const { price, perDay, everyDays } = trade;
  const random = seeded(`${account.email} ${project.title}`);
  const now = world.now();
  const media = account.media[project._id] = { active: 0, expired: 0 };
  for (let age = 0; age < HISTORY_DAYS; age++) {
    if (everyDays && age % everyDays !== 2) continue;
    const midnight = now - now % DAY - age * DAY;
    // Opening hours are 03:00 to 14:00 UTC; today's sessions fit in what has passed of it.
    const [opens, span] = age === 0 ? [midnight, now % DAY] : [midnight + 3 * HOUR, 11 * HOUR];
    for (let left = Math.ceil(perDay * (0.5 + random())); left > 0; left--) {
      const isPaid = random() > 0.07;
      const isCompleted = isPaid && random() > 0.05;
      const paymentSource = pick(
        ["gateway", "gateway", "gateway", "cash-voucher", "discount-voucher"],
        random,
      );
      const guest = account.sessions.length + 1;
      account.sessions.push({
        _id: objectId(),
        projectId: project._id,
        createdAt: iso(opens + Math.floor(random() * span)),
        sessionStatus: isCompleted ? "completed" : "abandoned",
        transactionStatus: isPaid ? "settlement" : "pending",
        paymentSource,
        amount: paymentSource === "discount-voucher" ? price * 4 / 5 : price,
        reprintAmount: isCompleted && random() < 0.2 ? price * 2 / 5 : 0,
        aiEffectAmount: isCompleted && random() < 0.15 ? price / 5 : 0,
        currency: project.resolvedCurrency,
        customerName: `Guest ${guest}`,
        customerEmail: `guest${guest}@guest.example`,
        customerPhone: `+62800555${String(guest).padStart(4, "0")}`,
      });
      if (isCompleted) media[age < RETENTION_DAYS ? "active" : "expired"] += 4;
    }
  }
  account.sessions.sort(newestFirst);
}

function walletRow(type: WalletRow["type"], amount: number, fee: number, createdAt: string): WalletRow {
  const netAmount = amount - fee;
  return { _id: objectId(), type, amount, fee, netAmount, currency: "IDR", status: "completed", createdAt };
}

function earning({ amount, reprintAmount, aiEffectAmount, createdAt }: Session): WalletRow {
  const gross = amount + reprintAmount + aiEffectAmount;
  return walletRow("earning", gross, Math.round(gross * 0.007), createdAt);
}

export function seedAccount(world: World, account: Account): void {
  const ago = (ms: number): string => iso(world.now() - ms);
  const bandung = oldBooth(world, account, "Bandung Braga", { isPublic: true });
  const jakarta = oldBooth(world, account, "Jakarta Mall Kiosk");
  const bali = oldBooth(world, account, "Bali Wedding Pop-up", { screenSize: { width: 1920, height: 1080 } });
  oldBooth(world, account, "Surabaya Campus Fair", { slug: undefined });
  oldBooth(world, account, "Old Test Booth", { isActive: false });

  addDevice(world, account, bandung, {});
  addDevice(world, account, jakarta, {
    livenessTier: "idle",
    lastActivityAt: ago(3 * HOUR),
    printerStatus: "paper low",
    cpuUsagePercent: 6,
    diskFreeGB: 41.7,
  });
  addDevice(world, account, jakarta, {
    livenessTier: "offline",
    isOnline: false,
    appVersion: "3.6.0",
    lastSeenAt: ago(5 * DAY),
    lastActivityAt: ago(5 * DAY + HOUR),
    cameraStatus: null,
    printerStatus: null,
    internetStatus: null,
    cpuUsagePercent: null,
    ramUsagePercent: null,
    diskFreeGB: null,
  });
  addDevice(world, account, bali, {
    livenessTier: "closed",
    isOnline: false,
    lastSeenAt: ago(DAY),
    lastActivityAt: ago(DAY + HOUR),
    closedAt: ago(DAY),
    closedReason: "operator_exit",
  });

  addSessions(world, account, bandung, { price: 35_000, perDay: 5 });
  addSessions(world, account, jakarta, { price: 45_000, perDay: 3 });
  addSessions(world, account, bali, { price: 50_000, perDay: 9, everyDays: 7 });
  account.wallet = [
    ...account.sessions
      .filter((session) => session.paymentSource === "gateway" && session.transactionStatus === "settlement")
      .map(earning),
    ...[1, 15, 29].map((days) => walletRow("withdrawal", 2_000_000, 5_000, ago(days * DAY))),
    walletRow("refund", 35_000, 0, ago(4 * DAY)),
  ].sort(newestFirst);

  account.credits = {
    credits: 120,
    sessionCredits: 0,
    videoCredits: 4,
    package: "pro",
    subscriptionEndDate: iso(world.now() - world.now() % DAY + 45 * DAY),
    proTrialJustExpired: false,
  };
  account.frames.push({ _id: objectId(), name: "Client Logo Strip", isPublic: false });
  account.filters.push({
    _id: objectId(),
    name: "House Look",
    isPublic: false,
    adjustments: { contrast: 108 },
  });
}

export function addForeignBooth(world: World, account: Account): Project {
  const project = oldBooth(world, account, "Kuala Lumpur Pavilion", {
    country: "MY",
    resolvedCurrency: "MYR",
  });
  addSessions(world, account, project, { price: 15, perDay: 2 });
  return project;
}
