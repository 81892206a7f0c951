import type { Browser } from "playwright-core";
import { findProgram } from "./programs.ts";

const PROGRAM_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** Without these Chromium contacts its maker at every start, and tests must reach loopback only. */
const QUIET_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--disable-gpu",
  "--no-first-run",
];

function findChromium(): string | undefined {
  return Deno.env.get("CHROMIUM_PATH") || findProgram(...PROGRAM_NAMES);
}

export async function launchBrowser(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Chromium was not found. Put it on PATH or set CHROMIUM_PATH.");
  const { chromium } = await import("playwright-core");
  return await chromium.launch({ executablePath, args: QUIET_FLAGS });
}

/**
 * A test with a Chromium of its own; use `t.step` to share it between cases.
 * Without Chromium the test is listed as ignored, except in CI, where it fails.
 */
export function browserTest(
  name: string,
  body: (browser: Browser, t: Deno.TestContext) => Promise<void>,
): void {
  const ignore = !findChromium() && !Deno.env.get("CI");
  Deno.test({
    name: ignore ? `${name} (needs Chromium on PATH, or CHROMIUM_PATH)` : name,
    ignore,
    // Playwright leaves timers and pipes to be closed after the browser has gone.
    sanitizeOps: false,
    sanitizeResources: false,
    async fn(t) {
      const browser = await launchBrowser();
      try {
        await body(browser, t);
      } finally {
        await browser.close();
      }
    },
  });
}
