import { Button } from "@openai/apps-sdk-ui/components/Button";
import { LoadingIndicator } from "@openai/apps-sdk-ui/components/Indicator";
import type { ReactNode } from "react";
import { Notice } from "../../shared/Notice.tsx";
import { Status } from "./Card.tsx";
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

/** The badge of unfinished work. Work that is no longer tracked may have ended, so it gets none. */
export function UnderWay(
  { following, queued }: { following: Following<unknown>; queued: boolean },
): ReactNode {
  return !following.untracked && <Status color="info" phrase={queued ? common.queued : common.working} />;
}

interface ProgressProps {
  following: Following<unknown>;
  line: string;
  /** Why the work cannot go on for now. */
  paused?: string;
}

/** The line under unfinished work: a spinner only while the card is really following it. */
export function Progress({ following, line, paused }: ProgressProps): ReactNode {
  if (following.live && !paused) return <Spinner>{line}</Spinner>;
  if (following.untracked) return <Notice title={say(common.untracked)}>{say(common.unknownHint)}</Notice>;
  return (
    <Notice tone={paused ? "caution" : "neutral"}>
      <p>{paused ?? say(common.stillWorking)}</p>
      {!following.live && following.resume && (
        <Button color="secondary" variant="outline" className="mt-1" onClick={following.resume}>
          {say(common.checkAgain)}
        </Button>
      )}
    </Notice>
  );
}
