import { Button } from "@openai/apps-sdk-ui/components/Button";
import { CheckCircleFilled, Warning, X } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useEffect } from "react";
import { observable, useObserved } from "../observable.ts";

const SHOWN_MS = 5000;
const latest = observable<{ text: string; failed: boolean } | undefined>(undefined);

export const announce = (text: string): void => latest.set({ text, failed: false });
export const announceFailure = (text: string): void => latest.set({ text, failed: true });

/** What the last action came to. A failure stays until it is dismissed. */
export function Toast(): ReactNode {
  const toast = useObserved(latest);
  useEffect(() => {
    if (!toast || toast.failed) return;
    const timer = setTimeout(() => latest.set(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  useEffect(() => () => latest.set(undefined), []);
  return (
    <div role="status" className="pointer-events-none fixed inset-x-4 bottom-5 z-10 flex justify-center">
      {toast && (
        <div className="pointer-events-auto flex max-w-lg items-center gap-2.5 rounded-2xl border border-default bg-surface-elevated py-2 ps-4 pe-2 text-sm shadow-lg">
          {toast.failed
            ? <Warning aria-hidden="true" className="size-5 text-danger" />
            : <CheckCircleFilled aria-hidden="true" className="size-5 text-success" />}
          <p>{toast.text}</p>
          <Button
            uniform
            color="secondary"
            variant="ghost"
            size="sm"
            aria-label="Dismiss"
            onClick={() => latest.set(undefined)}
          >
            <X aria-hidden="true" />
          </Button>
        </div>
      )}
    </div>
  );
}
