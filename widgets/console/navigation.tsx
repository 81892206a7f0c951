import type { ComponentProps, ReactNode } from "react";
import { observable } from "./observable.ts";

const currentPath = (): string => location.pathname.replace(/\/+$/, "");

export const path = observable(currentPath());
addEventListener("popstate", () => path.set(currentPath()));

export function redirect(to: string): void {
  history.replaceState(null, "", to);
  path.set(to);
}

export function focusHeading(): void {
  document.querySelector("h1")?.focus({ preventScroll: true });
}

/** When the focused element is removed (a revoked key's button, say), the focus goes to the heading. */
export function catchLostFocus(): void {
  let focused: Element | null = null;
  addEventListener("focusin", () => focused = document.activeElement);
  new MutationObserver(() => {
    if (focused?.isConnected === false && document.activeElement === document.body) focusHeading();
  }).observe(document.body, { childList: true, subtree: true });
}

export function Link({ href, ...rest }: ComponentProps<"a"> & { href: string }): ReactNode {
  return (
    <a
      className="font-medium text-info underline underline-offset-2"
      {...rest}
      href={href}
      onClick={(event) => {
        if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
        event.preventDefault();
        if (href !== path.get()) history.pushState(null, "", href);
        path.set(href);
        scrollTo(0, 0);
      }}
    />
  );
}
