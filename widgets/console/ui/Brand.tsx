import type { ReactNode } from "react";

/** A letter A in pixels. */
export const MARK = "data:image/svg+xml," + encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 14 14"><rect width="14" height="14" rx="3.5" ' +
    'fill="#0063d1"/><path fill="#fff" fill-rule="evenodd" d="M5 3h4v1h1v1h1v6H9V9H5v2H3V5h1V4h1zm0 3v1.5h4V6H8V5H6v1z"/></svg>',
);

export function Brand(): ReactNode {
  return (
    <p className="flex items-center gap-2.5 heading-sm">
      <img src={MARK} alt="" className="size-7" />
      Atelier
    </p>
  );
}
