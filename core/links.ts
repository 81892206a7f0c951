import type { App } from "./app.ts";

/** A link to `/files/<segments>` that anyone who holds it can open until `expiresAt`. */
export function signedLink(app: App, origin: string, segments: string[], expiresAt: number): string {
  const path = `/files/${segments.map(encodeURIComponent).join("/")}`;
  const expires = String(Math.floor(expiresAt / 1000));
  const signature = app.secrets.tokens("link").signature(path, expires);
  return `${origin}${path}?expires=${expires}&signature=${signature}`;
}

export function checkLink(app: App, url: URL): "valid" | "expired" | "forged" {
  const expires = url.searchParams.get("expires") ?? "";
  const signature = url.searchParams.get("signature") ?? "";
  if (!app.secrets.tokens("link").isSignature(signature, url.pathname, expires)) return "forged";
  return Number(expires) * 1000 > app.clock.now() ? "valid" : "expired";
}
