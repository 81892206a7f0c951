/** A grant is one client's sign-in with one access key at one endpoint. One record holds all of it, as hashes. */
import { randomBytes } from "node:crypto";
import { z } from "zod";
import { DAY, HOUR, isAhead, MINUTE, SECOND, sleep } from "../../common/clock.ts";
import { digest, randomToken } from "../../common/secrets.ts";
import { ACCESS_KEY_PREFIX, type AccessKey, activeAccessKey } from "./access_keys.ts";
import type { Database, Page, PageOptions, Reader, Selector, Transaction } from "../../store/database.ts";

export const ACCESS_TOKEN_MS = HOUR;
export const MAX_GRANTS_PER_KEY = 100;
const CODE_MS = 5 * MINUTE;
const IDLE_MS = 90 * DAY;
/** How long a refresh's answer is held back, for the copies of it that parallel calls send to arrive. */
const REFRESH_HOLD_MS = SECOND;
/** A refresh leaves the last few access tokens working, for the requests that are on their way. */
const MAX_ACCESS_TOKENS = 4;

/** All extend the access keys' prefix, so whatever keeps those from an upstream keeps these from it too. */
const PREFIXES = {
  code: `${ACCESS_KEY_PREFIX}oac_`,
  access: `${ACCESS_KEY_PREFIX}oat_`,
  refresh: `${ACCESS_KEY_PREFIX}ort_`,
};
const GRANT_ID = /^[0-9a-f]{32}$/;
const ID_END = PREFIXES.code.length + 32;
/** Every refresh token of a grant starts with the same secret, by which a spent one is known however old it is. */
const FAMILY_END = ID_END + 16;

const grantRecord = z.object({
  /** Starts with the access key's id, so that one key's grants are one range. */
  id: z.string(),
  accessKeyId: z.string(),
  /** The key's own hash at sign-in. Rotating the key changes it, which ends the grant. */
  accessKeyHash: z.string(),
  clientHash: z.string(),
  clientName: z.string(),
  redirectHost: z.string(),
  endpoint: z.string(),
  createdAt: z.number(),
  refreshedAt: z.number(),
  expiresAt: z.number(),
  code: z.object({ hash: z.string(), challenge: z.string(), redirectUri: z.string(), spent: z.boolean() }),
  accessTokens: z.array(z.object({ hash: z.string(), expiresAt: z.number() })),
  /** Absent until the code is exchanged. */
  refresh: z.object({
    familyHash: z.string(),
    hash: z.string(),
    /** Of the latest exchange: the token given up, and the seed of those given for it. */
    exchangedHash: z.string(),
    seed: z.string(),
  }).optional(),
});

export type Grant = z.infer<typeof grantRecord>;
type Description = Pick<Grant, "clientName" | "redirectHost" | "endpoint">;
export type GrantSummary =
  & Description
  & Pick<Grant, "id" | "accessKeyId" | "createdAt" | "refreshedAt" | "expiresAt">
  & { keyName: string };

export interface Consent extends Description {
  clientId: string;
  redirectUri: string;
  codeChallenge: string;
}

export interface Tokens {
  accessToken: string;
  refreshToken: string;
}

export function isAccessToken(token: string): boolean {
  return token.startsWith(PREFIXES.access);
}

export function isGrantedTo(grant: Grant, clientId: string): boolean {
  return grant.clientHash === digest(clientId);
}

function idIn(token: string): string {
  return token.slice(PREFIXES.code.length, ID_END);
}

function ofKey(accessKeyId: string): Selector {
  return { start: ["grant", accessKeyId], end: ["grant", `${accessKeyId}~`] };
}

async function read(reader: Reader, id: string): Promise<Grant | undefined> {
  return GRANT_ID.test(id) ? await reader.get(["grant", id], grantRecord) : undefined;
}

function write(db: Database, tx: Transaction, grant: Grant): void {
  tx.set(["grant", grant.id], grant, grant.expiresAt - db.clock.now());
}

/** The access key that a grant stands for, for as long as both live. */
async function keyBehind(db: Database, grant: Grant | undefined): Promise<AccessKey | undefined> {
  if (!grant || grant.expiresAt <= db.clock.now()) return undefined;
  const key = await activeAccessKey(db, grant.accessKeyId);
  return key?.tokenHash === grant.accessKeyHash ? key : undefined;
}

async function findLive(
  db: Database,
  token: string,
  accepts: (grant: Grant) => boolean,
): Promise<{ grant: Grant; key: AccessKey } | undefined> {
  const grant = await read(db, idIn(token));
  const key = grant && accepts(grant) ? await keyBehind(db, grant) : undefined;
  return grant && key && { grant, key };
}

function holdsAccessToken(grant: Grant, token: string, at: number): boolean {
  const given = digest(token);
  return grant.accessTokens.some(({ hash, expiresAt }) => hash === given && expiresAt > at);
}

function ownsRefreshToken(grant: Grant, token: string): boolean {
  return grant.refresh?.familyHash === digest(token.slice(0, FAMILY_END));
}

/** Leaves room for one more grant: those from before a rotation go first, then those nearest their end. */
async function makeRoom(db: Database, key: AccessKey): Promise<void> {
  const worth = (grant: Grant): number => grant.accessKeyHash === key.tokenHash ? grant.expiresAt : 0;
  const grants = await Array.fromAsync(db.scan(ofKey(key.id), grantRecord));
  const surplus = grants.sort((a, b) => worth(b) - worth(a)).slice(MAX_GRANTS_PER_KEY - 1);
  for (const { id } of surplus) await endGrant(db, id);
}

/** Records a person's consent, and returns its authorization code. */
export async function createGrant(db: Database, key: AccessKey, consent: Consent): Promise<string> {
  await makeRoom(db, key);
  const { clientId, redirectUri, codeChallenge, clientName, redirectHost, endpoint } = consent;
  const id = key.id + randomBytes(8).toString("hex");
  const code = PREFIXES.code + id + randomToken();
  const now = db.clock.now();
  await db.transact((tx) =>
    write(db, tx, {
      id,
      accessKeyId: key.id,
      accessKeyHash: key.tokenHash,
      clientHash: digest(clientId),
      clientName,
      redirectHost,
      endpoint,
      createdAt: now,
      refreshedAt: now,
      expiresAt: now + CODE_MS,
      code: { hash: digest(code), challenge: codeChallenge, redirectUri, spent: false },
      accessTokens: [],
    })
  );
  return code;
}

/** Finds a spent code too, so that its reuse can be noticed. */
export async function grantOfCode(db: Database, code: string): Promise<Grant | undefined> {
  const accepts = (grant: Grant): boolean =>
    grant.code.hash === digest(code) && grant.createdAt + CODE_MS > db.clock.now();
  return (await findLive(db, code, accepts))?.grant;
}

/** True the first time. A second use means that someone else has the code, and ends the grant. */
export function spendCode(db: Database, id: string): Promise<boolean> {
  return db.transact(async (tx) => {
    const grant = await read(tx, id);
    if (!grant) return false;
    if (grant.code.spent) tx.delete(["grant", id]);
    else write(db, tx, { ...grant, code: { ...grant.code, spent: true } });
    return !grant.code.spent;
  });
}

/** Finds a spent refresh token too, so that its replay can be noticed. */
export async function grantOfRefreshToken(db: Database, token: string): Promise<Grant | undefined> {
  return (await findLive(db, token, (grant) => ownsRefreshToken(grant, token)))?.grant;
}

/** Follows from the seed and the token exchanged, so that it can be given again without having been stored. */
function tokensFrom(id: string, seed: string, exchanged: string): Tokens {
  return {
    accessToken: PREFIXES.access + id + digest(`access ${seed} ${exchanged}`),
    refreshToken: exchanged.slice(0, FAMILY_END) + digest(`refresh ${seed} ${exchanged}`),
  };
}

/**
 * A grant's first tokens, or the next ones in exchange for its refresh token. Parallel calls that meet an expired
 * token each refresh it, and one refusal signs their client out, so copies that arrive before the first is
 * answered share its answer. Any later use is a replay, and ends the grant.
 */
export async function issueTokens(
  db: Database,
  id: string,
  refreshToken?: string,
): Promise<Tokens | undefined> {
  const exchanged = refreshToken ?? PREFIXES.refresh + id + randomToken();
  const issued = await db.transact((tx) => exchange(db, tx, id, exchanged));
  if (!issued) return undefined;
  const answerAt = issued.at + (refreshToken ? REFRESH_HOLD_MS : 0);
  while (isAhead(answerAt, db.clock.now(), REFRESH_HOLD_MS)) await sleep(db.clock, answerAt - db.clock.now());
  return issued.tokens;
}

async function exchange(
  db: Database,
  tx: Transaction,
  id: string,
  exchanged: string,
): Promise<{ tokens: Tokens; at: number } | undefined> {
  const grant = await read(tx, id);
  if (!grant) return undefined;
  const now = db.clock.now();
  const exchangedHash = digest(exchanged);
  const { refresh, refreshedAt } = grant;
  if (refresh && refresh.hash !== exchangedHash) {
    const isCopy = refresh.exchangedHash === exchangedHash &&
      isAhead(refreshedAt + REFRESH_HOLD_MS, now, REFRESH_HOLD_MS);
    if (isCopy) return { tokens: tokensFrom(id, refresh.seed, exchanged), at: refreshedAt };
    tx.delete(["grant", id]);
    return undefined;
  }
  const seed = randomToken();
  const tokens = tokensFrom(id, seed, exchanged);
  const accessToken = { hash: digest(tokens.accessToken), expiresAt: now + ACCESS_TOKEN_MS };
  write(db, tx, {
    ...grant,
    refreshedAt: now,
    expiresAt: now + IDLE_MS,
    accessTokens: [...grant.accessTokens, accessToken].slice(-MAX_ACCESS_TOKENS),
    refresh: {
      familyHash: digest(exchanged.slice(0, FAMILY_END)),
      hash: digest(tokens.refreshToken),
      exchangedHash,
      seed,
    },
  });
  return { tokens, at: now };
}

/** The access key that a token stands for at `endpoint`. Never cached, so an end holds on every instance. */
export async function accessKeyOfAccessToken(
  db: Database,
  token: string,
  endpoint: string | undefined,
): Promise<AccessKey | undefined> {
  const accepts = (grant: Grant): boolean =>
    grant.endpoint === endpoint && holdsAccessToken(grant, token, db.clock.now());
  return (await findLive(db, token, accepts))?.key;
}

/** For a token that was already accepted: its reply is not cut off because its hour ran out meanwhile. */
export async function recheckAccessToken(db: Database, token: string): Promise<AccessKey | undefined> {
  return await keyBehind(db, await read(db, idIn(token)));
}

/** Ends the grant of an access or refresh token, if it is that client's. */
export async function revokeToken(db: Database, token: string, clientId: string): Promise<void> {
  const grant = await read(db, idIn(token));
  if (!grant || !isGrantedTo(grant, clientId)) return;
  if (ownsRefreshToken(grant, token) || holdsAccessToken(grant, token, 0)) await endGrant(db, grant.id);
}

/** False if there was no such grant. */
export function endGrant(db: Database, id: string): Promise<boolean> {
  return db.transact(async (tx) => {
    const exists = await read(tx, id) !== undefined;
    if (exists) tx.delete(["grant", id]);
    return exists;
  });
}

/** The grants that can be used now. */
export async function listGrants(
  db: Database,
  { accessKeyId, limit, cursor, reverse }: PageOptions & { accessKeyId?: string },
): Promise<Page<GrantSummary>> {
  const selector = accessKeyId ? ofKey(accessKeyId) : { prefix: ["grant"] };
  const items: GrantSummary[] = [];
  do {
    const page = await db.page(selector, grantRecord, { limit: limit - items.length, cursor, reverse });
    const summaries = await Promise.all(page.items.map((grant) => summarise(db, grant)));
    items.push(...summaries.filter((summary) => summary !== undefined));
    cursor = page.cursor;
  } while (cursor && items.length < limit);
  return { items, cursor };
}

async function summarise(db: Database, grant: Grant): Promise<GrantSummary | undefined> {
  const key = grant.refresh && await keyBehind(db, grant);
  if (!key) return undefined;
  const { id, accessKeyId, clientName, redirectHost, endpoint, createdAt, refreshedAt, expiresAt } = grant;
  const keyName = key.name;
  return { id, accessKeyId, keyName, clientName, redirectHost, endpoint, createdAt, refreshedAt, expiresAt };
}
