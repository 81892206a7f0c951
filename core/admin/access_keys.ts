import { z } from "zod";
import { DAY, isoTime, utcDay, utcMonth } from "../../common/clock.ts";
import { invalidArgument } from "../../common/errors.ts";
import { splitList } from "../../common/settings.ts";
import {
  type AccessKey,
  createAccessKey,
  editAccessKey,
  type IssuedKey,
  type KeyTerms,
  lastAccessKeyUse,
  listAccessKeys,
  PAID_TOOLSETS,
  revokeAccessKey,
  rotateAccessKey,
} from "../accounts/access_keys.ts";
import { PROVIDERS } from "../keys/providers.ts";
import { getSpending, usedIn } from "../spending/limits.ts";
import { type Admin, audit, optionalTime, viewPage } from "./admin.ts";
import { withLabel } from "./key_names.ts";
import { editedFields, fields, paging, parseInput, wholeNumber, workspaceName } from "./input.ts";
import type { AccessKeyView, ChangeView, PageOf } from "./views.ts";

export type KeyWithToken = AccessKeyView & { token: string };

const limit = wholeNumber(0, 1e9);
const toolsetError = `must name ${PAID_TOOLSETS.join(", ")} or both`;

/** A date lasts to the end of that UTC day. Other spellings could be read two ways, so they are refused. */
const expiry = z.union([
  z.iso.date().transform((day) => Date.parse(day) + DAY),
  z.iso.datetime({ offset: true }).transform(Date.parse),
], "must be a date such as 2030-12-31, or a time with its zone such as 2030-12-31T18:00:00Z");

const keyName = z.string("is required, as text").max(100, "must be at most 100 characters")
  .regex(/^\P{Cc}+$/u, "must be one line of text");
const toolsetNames = z.union([z.string(), z.array(z.string())], toolsetError)
  .transform((names) => splitList(String(names).toLowerCase()))
  .pipe(z.array(z.enum(PAID_TOOLSETS, toolsetError)).min(1, toolsetError))
  .transform((names) => PAID_TOOLSETS.filter((name) => names.includes(name)));

const limits = fields({ pixellab: limit.optional(), ark: limit.optional() }).optional();
const newTerms = {
  name: keyName,
  workspace: workspaceName.optional(),
  toolsets: toolsetNames.optional(),
  dailyLimits: limits,
  monthlyLimits: limits,
  expiresAt: expiry.optional(),
  expiresInDays: wholeNumber(1, 3650).optional(),
};

const limitEdits = editedFields({ pixellab: limit.nullish(), ark: limit.nullish() }).nullish();
const keyEdits = editedFields({
  ...newTerms,
  name: keyName.optional(),
  dailyLimits: limitEdits,
  monthlyLimits: limitEdits,
  expiresAt: expiry.nullish(),
});

async function view({ db }: Admin, key: AccessKey): Promise<AccessKeyView> {
  const { id, name, workspace, toolsets, dailyLimits, monthlyLimits, createdAt, expiresAt, revokedAt } = key;
  const now = db.clock.now();
  const [pixellab, ark, lastUsedAt, { label }] = await Promise.all([
    getSpending(db, id, "pixellab"),
    getSpending(db, id, "ark"),
    lastAccessKeyUse(db, id),
    withLabel(db, key),
  ]);
  const used = (span: string): AccessKeyView["usedToday"] => ({
    pixellab: usedIn(pixellab, span),
    ark: usedIn(ark, span),
  });
  return {
    id,
    name,
    label,
    workspace,
    toolsets,
    dailyLimits,
    monthlyLimits,
    usedToday: used(utcDay(now)),
    usedThisMonth: used(utcMonth(now)),
    state: revokedAt !== undefined ? "revoked" : (expiresAt ?? Infinity) <= now ? "expired" : "active",
    createdAt: isoTime(createdAt),
    expiresAt: optionalTime(expiresAt),
    revokedAt: optionalTime(revokedAt),
    lastUsedAt: optionalTime(lastUsedAt),
  };
}

function termsByField(key: KeyTerms): Record<string, ChangeView["to"]> {
  return {
    name: key.name,
    workspace: key.workspace,
    toolsets: key.toolsets.toSorted().join(", "),
    "dailyLimits.pixellab": key.dailyLimits.pixellab,
    "dailyLimits.ark": key.dailyLimits.ark,
    "monthlyLimits.pixellab": key.monthlyLimits.pixellab,
    "monthlyLimits.ark": key.monthlyLimits.ark,
    expiresAt: optionalTime(key.expiresAt),
  };
}

function changesBetween(before: KeyTerms | undefined, after: KeyTerms): ChangeView[] {
  const old = before ? termsByField(before) : { name: after.name };
  return Object.entries(termsByField(after))
    .map(([field, to]) => ({ field, from: old[field], to }))
    .filter(({ from, to }) => from !== to);
}

function auditKey(
  admin: Admin,
  verb: string,
  { id, name }: AccessKey,
  changes?: ChangeView[],
): Promise<void> {
  return audit(admin, `mcp_key.${verb}`, { target: id, detail: name, changes });
}

async function withToken(admin: Admin, { key, token }: IssuedKey): Promise<KeyWithToken> {
  return { ...await view(admin, key), token };
}

/** `null` is never, and `undefined` was not given. */
function expiryOf(
  { db }: Admin,
  { expiresAt, expiresInDays }: { expiresAt?: number | null; expiresInDays?: number },
): number | null | undefined {
  const now = db.clock.now();
  if (expiresInDays && expiresAt !== undefined) {
    throw invalidArgument("Give expiresAt or expiresInDays, not both.");
  }
  if ((expiresAt ?? Infinity) <= now) throw invalidArgument("expiresAt must be in the future.");
  return expiresInDays ? now + expiresInDays * DAY : expiresAt;
}

export async function create(admin: Admin, input: unknown): Promise<KeyWithToken> {
  const terms = parseInput(fields(newTerms), input);
  const issued = await createAccessKey(admin.db, {
    ...terms,
    expiresAt: expiryOf(admin, terms) ?? undefined,
  });
  await auditKey(admin, "create", issued.key, changesBetween(undefined, issued.key));
  return await withToken(admin, issued);
}

function editedLimits(
  old: KeyTerms["dailyLimits"],
  edits: z.output<typeof limitEdits>,
): KeyTerms["dailyLimits"] {
  if (edits === null) return {};
  const merged = { ...old, ...edits };
  return Object.fromEntries(
    PROVIDERS.flatMap((name) => typeof merged[name] === "number" ? [[name, merged[name]]] : []),
  );
}

/** As a JSON merge patch: what is left out stays, and null removes a limit or the expiry. */
export async function edit(admin: Admin, id: string, input: unknown): Promise<AccessKeyView> {
  const edits = parseInput(keyEdits, input);
  if (Object.keys(edits).length === 0) {
    throw invalidArgument(
      "Give something to change: the name, a limit, the expiry, the toolsets or the workspace.",
    );
  }
  const expiresAt = expiryOf(admin, edits);
  const { before, after } = await editAccessKey(admin.db, id, (key) => ({
    name: edits.name ?? key.name,
    workspace: edits.workspace ?? key.workspace,
    toolsets: edits.toolsets ?? key.toolsets,
    dailyLimits: editedLimits(key.dailyLimits, edits.dailyLimits),
    monthlyLimits: editedLimits(key.monthlyLimits, edits.monthlyLimits),
    expiresAt: expiresAt === null ? undefined : expiresAt ?? key.expiresAt,
  }));
  const changes = changesBetween(before, after);
  if (changes.length > 0) await auditKey(admin, "edit", after, changes);
  return await view(admin, after);
}

export async function list(admin: Admin, input: unknown): Promise<PageOf<AccessKeyView>> {
  const page = parseInput(fields(paging), input);
  return await viewPage(listAccessKeys(admin.db, page), (key) => view(admin, key));
}

export async function rotate(admin: Admin, id: string): Promise<KeyWithToken> {
  const issued = await rotateAccessKey(admin.db, id);
  await auditKey(admin, "rotate", issued.key);
  return await withToken(admin, issued);
}

export async function revoke(admin: Admin, id: string): Promise<AccessKeyView> {
  const key = await revokeAccessKey(admin.db, id);
  await auditKey(admin, "revoke", key);
  return await view(admin, key);
}
