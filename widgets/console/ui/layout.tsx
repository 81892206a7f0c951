import { LoadingIndicator } from "@openai/apps-sdk-ui/components/Indicator";
import { type ReactNode, useEffect, useId } from "react";
import { Notice } from "../../shared/Notice.tsx";
import type { Loaded } from "../api/hooks.ts";
import { focusHeading } from "../navigation.tsx";
import { dateAndTime, fromNow } from "../words.ts";

interface HeadedProps {
  title: string;
  detail?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** Its heading takes the focus, which is how a screen reader learns that the page has changed. */
export function Page({ title, detail, actions, children }: HeadedProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · Atelier`;
    focusHeading();
  }, [title]);
  return (
    <>
      <header className="flex flex-wrap items-center justify-between gap-x-6 gap-y-3">
        <div className="grid min-w-0 flex-1 basis-80 gap-1">
          <h1 tabIndex={-1} className="heading-lg outline-none">{title}</h1>
          <p className="text-sm text-secondary">{detail}</p>
        </div>
        {actions}
      </header>
      {children}
    </>
  );
}

export const BOX = "rounded-2xl border border-default bg-surface";

export function Panel({ title, detail, actions, children }: HeadedProps): ReactNode {
  const heading = useId();
  return (
    <section aria-labelledby={heading} className={BOX}>
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2 px-5 pt-4 pb-3">
        <div className="grid gap-0.5">
          <h2 id={heading} className="heading-xs">{title}</h2>
          {detail && <p className="text-sm text-secondary">{detail}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="border-t border-subtle px-5 py-9 text-center text-sm text-balance text-secondary">
      {children}
    </p>
  );
}

export function Stats({ children }: { children: ReactNode }): ReactNode {
  return <dl className="grid grid-cols-2 gap-x-7 gap-y-3 sm:flex sm:flex-wrap">{children}</dl>;
}

export function Stat({ label, value }: { label: string; value: ReactNode }): ReactNode {
  return (
    <div className="flex flex-col-reverse justify-end">
      <dt className="text-xs text-secondary">{label}</dt>
      <dd className="heading-md tabular-nums">{value}</dd>
    </div>
  );
}

/** A value with a quieter line beneath. */
export function Lines({ children, below }: { children: ReactNode; below?: ReactNode }): ReactNode {
  return (
    <div>
      {children}
      {below && <div className="mt-0.5 max-w-md text-xs text-secondary">{below}</div>}
    </div>
  );
}

export function Time({ at }: { at: string | undefined }): ReactNode {
  if (!at) return <span className="text-secondary">Never</span>;
  return <time dateTime={at} title={dateAndTime(at)} className="whitespace-nowrap">{fromNow(at)}</time>;
}

/** Shows what has loaded, beneath a notice if the latest try failed. */
export function Await<T>(
  { loaded: { data, error }, children }: { loaded: Loaded<T>; children: (data: T) => ReactNode },
): ReactNode {
  return (
    <>
      {error && (
        <div className="in-[section]:px-5 in-[section]:pb-4">
          <Notice
            tone="danger"
            title={data === undefined ? "This could not be loaded" : "This may be out of date"}
          >
            {error} This page keeps trying.
          </Notice>
        </div>
      )}
      {data !== undefined
        ? children(data)
        : !error && (
          <div role="status" aria-label="Loading" className="grid place-items-center py-10 text-secondary">
            <LoadingIndicator size={20} />
          </div>
        )}
    </>
  );
}
