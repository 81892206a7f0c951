import { z } from "zod";
import { DAY, isoTime, utcDay } from "../../common/clock.ts";
import { invalidArgument } from "../../common/errors.ts";
import { splitList } from "../../common/settings.ts";
import {
  type AccessKey,
  createAccessKey,
  type IssuedKey,
  lastAccessKeyUse,
  listAccessKeys,
  PAID_TOOLSETS,
  revokeAccessKey,
  rotateAccessKey,
} from "../accounts/access_keys.ts";
import { workspaceUsage } from "../spending/ledger.ts";
import { type Admin, audit, optionalTime, viewPage } from "./admin.ts";
import { fields, paging, parseInput, wholeNumber, workspaceName } from "./input.ts";
import type { AccessKeyView, PageOf } from "./views.ts";

export type KeyWithToken = AccessKeyView & { token: string };

const dailyLimit = wholeNumber(0, 1e9).optional();
const toolsetError = `must name ${PAID_TOOLSETS.join(", ")} or both`;

/** A date lasts to the end of that UTC day. Other spellings could be read two ways, so they are refused. */
const expiry = z.union([
  z.iso.date().transform((day) => Date.parse(day) + DAY),
  z.iso.datetime({ offset: true }).transform(Date.parse),
], "must be a date such as 2030-12-31, or a time with its zone such as 2030-12-31T18:00:00Z");

const newKey = fields({
  name: z.string("is required, as text").max(100, "must be at most 100 characters")
    .regex(/^\P{Cc}+$/u, "must be one line of text"),
  workspace: workspaceName.optional(),
  toolsets: z.union([z.string(), z.array(z.string())], toolsetError)
    .transform((names) => splitList(String(names).toLowerCase()))
    .pipe(z.array(z.enum(PAID_TOOLSETS, toolsetError)).min(1, toolsetError)).optional(),
  dailyLimits: fields({ pixellab: dailyLimit, ark: dailyLimit }).optional(),
  expiresAt: expiry.optional(),
  expiresInDays: wholeNumber(1, 3650).optional(),
});

async function view({ db }: Admin, key: AccessKey): Promise<AccessKeyView> {
  const { id, name, workspace, toolsets, dailyLimits, createdAt, expiresAt, revokedAt } = key;
  const now = db.clock.now();
  const usedToday = { pixellab: 0, ark: 0 };
  for (const usage of await workspaceUsage(db, workspace, utcDay(now))) {
    if (usage.accessKeyId === id) usedToday[usage.provider] += usage.count + usage.unknownCount;
  }
  return {
    id,
    name,
    workspace,
    toolsets,
    dailyLimits,
    usedToday,
    state: revokedAt !== undefined ? "revoked" : (expiresAt ?? Infinity) <= now ? "expired" : "active",
    createdAt: isoTime(createdAt),
    expiresAt: optionalTime(expiresAt),
    revokedAt: optionalTime(revokedAt),
    lastUsedAt: optionalTime(await lastAccessKeyUse(db, id)),
  };
}

async function handOut(admin: Admin, action: string, { key, token }: IssuedKey): Promise<KeyWithToken> {
  await audit(admin, action, key.id, key.name);
  return { ...await view(admin, key), token };
}

export async function create(admin: Admin, input: unknown): Promise<KeyWithToken> {
  const { expiresInDays, ...options } = parseInput(newKey, input);
  const now = admin.db.clock.now();
  if (expiresInDays && options.expiresAt !== undefined) {
    throw invalidArgument("Give expiresAt or expiresInDays, not both.");
  }
  const expiresAt = expiresInDays ? now + expiresInDays * DAY : options.expiresAt;
  if ((expiresAt ?? Infinity) <= now) throw invalidArgument("expiresAt must be in the future.");
  return await handOut(admin, "mcp_key.create", await createAccessKey(admin.db, { ...options, expiresAt }));
}

export function list(admin: Admin, input: unknown): Promise<PageOf<AccessKeyView>> {
  return viewPage(listAccessKeys(admin.db, parseInput(fields(paging), input)), (key) => view(admin, key));
}

export async function rotate(admin: Admin, id: string): Promise<KeyWithToken> {
  return await handOut(admin, "mcp_key.rotate", await rotateAccessKey(admin.db, id));
}

export async function revoke(admin: Admin, id: string): Promise<AccessKeyView> {
  const key = await revokeAccessKey(admin.db, id);
  await audit(admin, "mcp_key.revoke", id, key.name);
  return await view(admin, key);
}
