/** The ways in which a sign-in to Studio ends, in the words of every page and result. */
import { z } from "zod";
import type { Notice } from "../../../common/page.ts";

export const AccessLevel = z.enum(["read", "write"]);
export type AccessLevel = z.infer<typeof AccessLevel>;

export const Reason = z.enum(["declined", "read_only", "studio_failed", "link_expired", "ended"]);
export type Reason = z.infer<typeof Reason>;

export const REASONS: Record<Reason, string> = {
  declined: "The sign-in was declined.",
  read_only: "Studio granted reading only, and no changes.",
  studio_failed: "Studio could not complete the sign-in.",
  link_expired: "The sign-in link expired.",
  ended: "Studio has ended this sign-in.",
};

/** `detail` may quote Studio, or whoever called back in its name, so no page shows it. */
export const Problem = z.object({ reason: Reason, detail: z.string().optional() });
export type Problem = z.infer<typeof Problem>;

export function explain({ reason, detail }: Problem): string {
  return detail ? `${REASONS[reason]} ${detail}` : REASONS[reason];
}

export const LINK_IS_OVER: Notice = {
  title: "This link no longer works",
  problem: "It has expired, was cancelled or has been used.",
  text: "Ask your assistant whether Studio is connected, and for a new link if it is not.",
};

/** How following a link ended. `account` is set if it made a connection. */
export interface LinkOutcome {
  account?: string;
  access?: AccessLevel;
  problem?: Problem;
}

export function linkNotice(outcome: LinkOutcome | undefined, retryUrl: string): Notice {
  if (!outcome) return LINK_IS_OVER;
  const { account, access, problem: { reason } = {} } = outcome;
  const retry = reason && { problem: REASONS[reason], retryUrl };
  if (!account) return { title: "Studio was not connected", text: "Nothing was shared.", ...retry };
  const allowed = access === "write" ? "read and create things in" : "read";
  return {
    title: "Atelier is connected to Dreambooth Studio",
    text: `Your assistant can now ${allowed} ${account}. You can close this tab.`,
    ...retry,
  };
}
