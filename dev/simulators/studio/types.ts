/** What the simulated Studio stores. */

export type TokenKind = "write" | "read" | "device";

export type LedgerKind =
  | "frame-generation"
  | "draft"
  | "rebuild"
  | "redraw"
  | "drawn-frames"
  | "filter"
  | "frame"
  | "copy"
  | "booth";

export interface LedgerEntry {
  kind: LedgerKind;
  /** The account's e-mail address. */
  account: string;
  /** The prompt or hint of a generation; the name or title of anything else. */
  label: string;
  /** What was made: a generation, draft, filter, frame or booth. */
  id: string;
  /** What it was made from: a thread, generation, draft or booth. */
  source?: string;
  /** 2 for a redraw of both welcome screens, 3 for a draft's frames, else 1. */
  units: number;
  at: number;
}

export interface Named {
  _id: string;
  name: string;
  isPublic?: boolean;
}

export type Settings = Record<string, Record<string, unknown>>;

export interface Project {
  _id: string;
  title: string;
  slug?: string;
  isActive: boolean;
  isPublic: boolean;
  country: string;
  resolvedCurrency: string;
  screenSize: { width: number; height: number };
  createdAt: string;
  updatedAt: string;
  thumbnail?: string;
  captureMode: string;
  frameIds: string[];
  filterIds: string[];
  aiEffectId?: string;
  settings: Settings;
}

export interface Device {
  deviceId: string;
  projectId: string | null;
  projectName: string | null;
  appVersion: string | null;
  closedReason: string | null;
  cameraStatus: string | null;
  printerStatus: string | null;
  internetStatus: string | null;
  lastSeenAt: string | null;
  lastActivityAt: string | null;
  closedAt: string | null;
  cpuUsagePercent: number | null;
  ramUsagePercent: number | null;
  diskFreeGB: number | null;
  livenessTier?: string;
  isOnline: boolean;
}

export interface Session {
  _id: string;
  projectId: string;
  createdAt: string;
  sessionStatus: "completed" | "abandoned";
  transactionStatus: "settlement" | "pending";
  paymentSource: "gateway" | "cash-voucher" | "discount-voucher";
  amount: number;
  reprintAmount: number;
  aiEffectAmount: number;
  currency: string;
  customerName: string;
  customerEmail: string;
  customerPhone: string;
}

export interface WalletRow {
  _id: string;
  type: "earning" | "withdrawal" | "refund";
  amount: number;
  fee: number;
  netAmount: number;
  currency: string;
  status: string;
  createdAt: string;
}

export interface Thread {
  id: string;
  layout: string;
  shape: string;
  generations: { id: string; prompt: string; imageUrl: string }[];
  /** Replies by `generationRequestId`. */
  turns: Map<string, Promise<object>>;
}

export interface Spec {
  title: string;
  slugBase: string;
  locale: string;
  captureMode: string;
  palette: { backgroundColor: string; primaryColor: string; secondaryColor: string; dark: boolean };
  welcome: { headline: string; subtext: string; cta: string };
  frameTags: string[];
  filterMood: string;
}

export interface Draft {
  id: string;
  prompt: string;
  slug: string;
  designMode: "designed" | "layout";
  spec: Spec;
  assets: { welcomeBgPortrait: string; welcomeBgLandscape: string; appBg: string; logoUrl: string };
  remaining: { fullGenerations: number; regens: number };
  overrides: { settings?: Settings; frameIds?: string[]; filterIds?: string[]; aiEffectId?: string } | null;
  frames: { url: string }[];
  isDrawingFrames: boolean;
  step: string;
  createdAt: number;
  expiresAt: number;
}

export interface Account {
  email: string;
  projects: Project[];
  devices: Device[];
  sessions: Session[];
  wallet: WalletRow[];
  /** Media counts by booth id. */
  media: Record<string, { active: number; expired: number }>;
  /** The reply of the credits route, as it stands. */
  credits: Record<string, unknown>;
  filters: (Named & { adjustments: object })[];
  frames: Named[];
  threads: Thread[];
  drafts: Draft[];
  limits: { framesPerDay: number; draftsPerHour: number };
  /** Frame generations by UTC day. */
  framesUsed: Record<string, number>;
  /** Filter previews report the operator's own sample photo. */
  hasOwnSample: boolean;
}
