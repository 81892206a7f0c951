import type { ReactNode } from "react";
import { Picture } from "../kit/Picture.tsx";

/** The thing being made on a stage, with what is known of it beside, or below on a phone. */
export function Showcase({ stage, children }: { stage: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className={`grid grid-cols-1 gap-4 ${stage ? "min-[480px]:grid-cols-[2fr_3fr] sm:gap-5" : ""}`}>
      {stage && (
        <div className="flex min-w-0 items-center justify-center rounded-2xl bg-primary-surface p-4">
          {stage}
        </div>
      )}
      <div className="flex min-w-0 flex-col justify-center gap-3 py-1">{children}</div>
    </div>
  );
}

const SHEET = "h-52 aspect-2/3 sm:h-60";
const PHONE = "h-52 aspect-9/16 sm:h-60 overflow-hidden rounded-3xl border-4 shrink-0";

export function Sheet({ src, alt }: { src: string | undefined; alt: string }): ReactNode {
  return <Picture src={src} alt={alt} className="max-h-52 shrink rounded-sm shadow-lg appear sm:max-h-60" />;
}

export function Phone({ src, alt }: { src: string | undefined; alt: string }): ReactNode {
  return (
    <div className={`${PHONE} flex border-black shadow-lg dark:ring dark:ring-white/20`}>
      <Picture src={src} alt={alt} className="size-full object-cover appear" />
    </div>
  );
}

export function SheetSkeleton(): ReactNode {
  return (
    <div
      data-skeleton="sheet"
      className={`${SHEET} grid grid-cols-2 gap-2 rounded-sm bg-surface p-2.5 pb-9 shadow-md`}
    >
      {[1, 2, 3, 4, 5, 6].map((window) => <div key={window} className="rounded-xs skeleton" />)}
    </div>
  );
}

export function PhoneSkeleton(): ReactNode {
  return (
    <div
      data-skeleton="phone"
      className={`${PHONE} flex flex-col items-center gap-2 border-strong bg-surface px-3 py-6`}
    >
      <div className="h-3 w-4/5 rounded-full skeleton" />
      <div className="h-2 w-3/5 rounded-full skeleton" />
      <div className="my-2 w-full flex-1 rounded-lg skeleton" />
      <div className="h-6 w-3/4 rounded-full skeleton" />
    </div>
  );
}
