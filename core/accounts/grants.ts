/** A grant's authorization code and tokens. Its record holds them as hashes. */
import { randomBytes } from "node:crypto";
import { DAY, HOUR, isAhead, MINUTE, SECOND, sleep } from "../../common/clock.ts";
import { digest, randomToken } from "../../common/secrets.ts";
import type { Database, Transaction } from "../../store/database.ts";
import { ACCESS_KEY_PREFIX, type AccessKey } from "./access_keys.ts";
import {
  deleteGrant,
  endGrant,
  evictSurplusGrants,
  type Grant,
  ifLive,
  type LiveGrant,
  readGrant,
  writeGrant,
} from "./grant_records.ts";

export const ACCESS_TOKEN_MS = HOUR;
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
const ID_END = PREFIXES.code.length + 32;
/** Every refresh token of a grant starts with the same secret, by which a spent one is known however old it is. */
const FAMILY_END = ID_END + 16;

export interface Consent extends Pick<Grant, "clientName" | "redirectHost" | "endpoint" | "browserHash"> {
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

export function grantIdIn(token: string): string {
  return token.slice(PREFIXES.code.length, ID_END);
}

async function findLive(
  db: Database,
  token: string,
  accepts: (grant: Grant) => boolean,
): Promise<LiveGrant | undefined> {
  const grant = await readGrant(db, grantIdIn(token));
  return grant && accepts(grant) ? await ifLive(db, grant) : undefined;
}

function holdsAccessToken(grant: Grant, token: string, at: number): boolean {
  const given = digest(token);
  return grant.accessTokens.some(({ hash, expiresAt }) => hash === given && expiresAt > at);
}

function ownsRefreshToken(grant: Grant, token: string): boolean {
  return grant.refresh?.familyHash === digest(token.slice(0, FAMILY_END));
}

/** Records a person's consent, and returns its authorization code. */
export async function createGrant(
  db: Database,
  key: AccessKey | undefined,
  consent: Consent,
): Promise<string> {
  if (key) await evictSurplusGrants(db, key);
  const { clientId, redirectUri, codeChallenge, clientName, redirectHost, endpoint, browserHash } = consent;
  const id = (key?.id ?? randomBytes(8).toString("hex")) + randomBytes(8).toString("hex");
  const code = PREFIXES.code + id + randomToken();
  const now = db.clock.now();
  await db.transact((tx) =>
    writeGrant(db, tx, {
      id,
      accessKeyId: key?.id,
      accessKeyHash: key?.tokenHash,
      browserHash,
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
    const grant = await readGrant(tx, id);
    if (!grant) return false;
    if (grant.code.spent) deleteGrant(tx, id);
    else writeGrant(db, tx, { ...grant, code: { ...grant.code, spent: true } });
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
 * token each refresh it, and an answer can be lost, so a refresh token gets the same answer again until that
 * answer has been used. Any later use is a replay, and ends the grant.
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
  const grant = await readGrant(tx, id);
  if (!grant) return undefined;
  const now = db.clock.now();
  const exchangedHash = digest(exchanged);
  const { refresh } = grant;
  const isResend = refresh?.exchangedHash === exchangedHash && refresh.unused === true;
  if (refresh && refresh.hash !== exchangedHash && !isResend) {
    deleteGrant(tx, id);
    return undefined;
  }
  const seed = isResend ? refresh.seed : randomToken();
  const tokens = tokensFrom(id, seed, exchanged);
  if (isResend && isAhead(grant.refreshedAt + REFRESH_HOLD_MS, now, REFRESH_HOLD_MS)) {
    return { tokens, at: grant.refreshedAt };
  }
  const accessToken = { hash: digest(tokens.accessToken), expiresAt: now + ACCESS_TOKEN_MS };
  writeGrant(db, tx, {
    ...grant,
    refreshedAt: now,
    expiresAt: now + IDLE_MS,
    accessTokens: [...grant.accessTokens.filter(({ hash }) => hash !== accessToken.hash), accessToken].slice(
      -MAX_ACCESS_TOKENS,
    ),
    refresh: {
      familyHash: digest(exchanged.slice(0, FAMILY_END)),
      hash: digest(tokens.refreshToken),
      exchangedHash,
      seed,
      unused: refresh !== undefined,
    },
  });
  return { tokens, at: now };
}

/** The grant that an access token stands for at `endpoint`. Its first use retires the refresh token given for it. */
export async function grantOfAccessToken(
  db: Database,
  token: string,
  endpoint: string | undefined,
): Promise<LiveGrant | undefined> {
  const accepts = (grant: Grant): boolean =>
    grant.endpoint === endpoint && holdsAccessToken(grant, token, db.clock.now());
  const live = await findLive(db, token, accepts);
  if (live && isFirstUse(live.grant, token)) {
    await db.transact(async (tx) => {
      const grant = await readGrant(tx, live.grant.id);
      if (!grant?.refresh || !isFirstUse(grant, token)) return;
      writeGrant(db, tx, { ...grant, refresh: { ...grant.refresh, unused: false } });
    });
  }
  return live;
}

function isFirstUse({ refresh, accessTokens }: Grant, token: string): boolean {
  return refresh?.unused === true && accessTokens.at(-1)?.hash === digest(token);
}

/** Ends the grant of an access or refresh token, if it is that client's. */
export async function revokeToken(db: Database, token: string, clientId: string): Promise<void> {
  const grant = await readGrant(db, grantIdIn(token));
  if (!grant || !isGrantedTo(grant, clientId)) return;
  if (ownsRefreshToken(grant, token) || holdsAccessToken(grant, token, 0)) await endGrant(db, grant.id);
}
