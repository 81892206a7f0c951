/** Studio never says whose a token is. An account's own booths, which only it can list, are the nearest thing. */
import type { StudioAccount } from "../../clients/studio/client.ts";
import { listProjects } from "../../clients/studio/projects.ts";
import { AuthFailure, Failure } from "../../common/errors.ts";
import { digest } from "../../common/secrets.ts";

const NAMED_BOOTHS = 2;
const TITLE_CHARACTERS = 60;

/** Such as `the account with the booths "A", "B" and 2 more`. `undefined` if Studio does not list them. */
export async function describeAccount(account: StudioAccount): Promise<string | undefined> {
  const booths = (await listProjects(account).catch(() => undefined))?.filter(({ isActive }) =>
    isActive !== false
  );
  if (!booths) return undefined;
  if (booths.length === 0) return "an account with no booths";
  const names = booths.slice(0, NAMED_BOOTHS)
    .map(({ title = "Untitled" }) => `“${[...title].slice(0, TITLE_CHARACTERS).join("")}”`);
  const more = booths.length > NAMED_BOOTHS ? ` and ${booths.length - NAMED_BOOTHS} more` : "";
  return `the account with the booth${booths.length > 1 ? "s" : ""} ${names.join(", ")}${more}`;
}

/**
 * Hashes of the account's booth ids: two tokens that share one are one account. `undefined` if Studio fails,
 * unless they are needed and asking again may help.
 */
export async function boothHashes(
  account: StudioAccount,
  { isNeeded = false } = {},
): Promise<string[] | undefined> {
  try {
    return (await listProjects(account))?.flatMap(({ id }) => id ? digest(id).slice(0, 22) : []);
  } catch (error) {
    if (!(error instanceof Failure) || error instanceof AuthFailure || (isNeeded && error.retryable)) {
      throw error;
    }
    return undefined;
  }
}
