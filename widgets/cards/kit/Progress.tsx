import { Button } from "@openai/apps-sdk-ui/components/Button";
import { LoadingIndicator } from "@openai/apps-sdk-ui/components/Indicator";
import type { ReactNode } from "react";
import { Notice } from "../../shared/Notice.tsx";
import { Actions, SignInButton, Status } from "./Card.tsx";
import type { Following } from "./follow.ts";
import { say } from "./language.ts";
import { common } from "./words.ts";

export function Spinner({ children }: { children: ReactNode }): ReactNode {
  return (
    <div role="status" className="flex items-center gap-2 text-sm text-secondary">
      <LoadingIndicator aria-hidden="true" className="shrink-0" size={16} />
      {children}
    </div>
  );
}

/** The badge of unfinished work. Work that the card cannot see may have ended or paused, so it gets none. */
export function UnderWay(
  { following, queued }: { following: Following<unknown>; queued: boolean },
): ReactNode {
  return following.live && <Status color="info" phrase={queued ? common.queued : common.working} />;
}

export function CheckAgain({ onClick }: { onClick: () => void }): ReactNode {
  return (
    <Button color="secondary" variant="outline" size="lg" onClick={onClick}>{say(common.checkAgain)}</Button>
  );
}

interface ProgressProps {
  following: Following<unknown>;
  line: string;
  waitingForSignIn?: boolean;
}

/** The line under unfinished work: a spinner only while the card is really following it. */
export function Progress({ following, line, waitingForSignIn }: ProgressProps): ReactNode {
  const paused = waitingForSignIn || following.signedOut;
  if (following.live && !paused) return <Spinner>{line}</Spinner>;
  if (following.untracked) return <Notice title={say(common.untracked)}>{say(common.untrackedHint)}</Notice>;
  return (
    <Notice tone={paused ? "caution" : "neutral"}>
      <p>{say(paused ? common.signInAgain : common.stillWorking)}</p>
      {following.stalled && !paused && <p>{say(common.maybeSignedOut)}</p>}
      <Actions>
        {paused && <SignInButton />}
        {!following.live && following.resume && <CheckAgain onClick={following.resume} />}
      </Actions>
    </Notice>
  );
}
