/** Whether a job that another token started belongs to the caller's account. */
import { z } from "zod";
import type { StudioAccount } from "../../../clients/studio/client.ts";
import { getDraft } from "../../../clients/studio/drafts.ts";
import { HOUR, SECOND } from "../../../common/clock.ts";
import { Failure } from "../../../common/errors.ts";
import { digest } from "../../../common/secrets.ts";
import { withLock } from "../../../store/locks.ts";
import type { ToolContext } from "../../context.ts";
import type { JobData } from "./data.ts";

const MAX_CALLERS = 20;
const NO_SUCH_ROUTE = ["not_deployed", "feature_off"];

/** A draft settles it, as only its account can read it. Otherwise booths do, if the job's account had any. */
export async function compareAccounts(
  { draftId, booths = [] }: JobData,
  account: StudioAccount,
  ownBooths: () => Promise<string[] | undefined>,
): Promise<"same" | "different" | "unproven"> {
  try {
    if (draftId) return await getDraft(account, draftId).then(() => "same");
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (error.code === "draft_not_found") return "different";
    if (!NO_SUCH_ROUTE.includes(error.code)) throw error;
  }
  const own = await ownBooths();
  if (!own || booths.length === 0) return "unproven";
  return own.some((booth) => booths.includes(booth)) ? "same" : "different";
}

/** Who has made one call lately, and the hashes of the session and address that each made it from. */
const Callers = z.array(z.object({ owner: z.string(), places: z.array(z.string()) }));

export interface BearerCall<Started> {
  owner: string;
  /** The arguments as their schema parsed them, so always in one order. */
  identity: unknown;
  /** The job that this call would repeat, had `owner` made it. */
  earlier(owner: string): Promise<{ data: JobData } | undefined>;
  compare(data: JobData): ReturnType<typeof compareAccounts>;
  start(owner: string): Promise<Started>;
}

/**
 * A client that renews its bearer and sends a call again looks like someone new. So identical calls take turns, and
 * each is made in the name of an earlier caller that proves to be the same account.
 */
export function startOncePerAccount<Started>(
  { app: { db, secrets }, caller, tool }: ToolContext,
  call: BearerCall<Started>,
  repeat: boolean | undefined,
): Promise<Started> {
  const name = digest(JSON.stringify([tool.name, call.identity]));
  const key = ["studio_callers", name];
  const places = [caller.sessionId, caller.address].flatMap((place) =>
    place ? secrets.sign("place", place) : []
  );

  async function firstOwner(callers: z.infer<typeof Callers>): Promise<string> {
    if (repeat || callers.length === 0 || await call.earlier(call.owner)) return call.owner;
    let mayBeResend = false;
    for (const other of callers) {
      const job = await call.earlier(other.owner);
      const verdict = job && await call.compare(job.data);
      if (verdict === "same") return other.owner;
      mayBeResend ||= verdict === "unproven" && other.places.some((place) => places.includes(place));
    }
    if (!mayBeResend) return call.owner;
    throw new Failure(
      "repeat_needed",
      "Nothing was started, as this may be a call sent again under a renewed sign-in. Look in the dashboard, " +
        "and pass repeat:true if the operator wants it drawn.",
    );
  }

  return withLock(db, `studio-call:${name}`, { holdMs: 45 * SECOND, waitMs: 10 * SECOND }, async () => {
    const callers = (await db.get(key, Callers) ?? []).filter(({ owner }) => owner !== call.owner);
    const owner = await firstOwner(callers);
    // Written first, so that a crash cannot leave a job that a resend would miss.
    if (owner === call.owner) await db.set(key, [{ owner, places }, ...callers].slice(0, MAX_CALLERS), HOUR);
    return await call.start(owner);
  });
}
