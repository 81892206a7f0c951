/** The console in a browser tab of its own, with a record of everything that it must never do. */
import assert from "node:assert/strict";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { ADMIN_TOKEN, eventually, type World } from "../../dev/harness/world.ts";

export const MARKUP = `</script><img src=x onerror="alert(1)"><b>bold</b>`;
export const NO_PROVIDER_KEYS = { PIXELLAB_API_KEYS: "", ARK_API_KEY: "" };

/** Each page's path under `/admin/`, and its heading. */
export const PAGES = {
  start: "Get started",
  keys: "Provider keys",
  access: "Access keys",
  usage: "Usage",
  jobs: "Jobs",
  library: "Library",
  audit: "Audit log",
};

export class Visit {
  /** Every address that the page has asked for or shown. */
  readonly urls: string[] = [];
  #faults: string[] = [];

  private constructor(readonly page: Page, readonly origin: string) {
    page.setDefaultTimeout(20_000);
    page.on("pageerror", (error) => this.#faults.push(`Threw: ${error.message}`));
    page.on("request", (request) => this.urls.push(request.url()));
    page.on("framenavigated", (frame) => this.urls.push(frame.url()));
  }

  static async open(browser: Browser, world: World, options: BrowserContextOptions = {}): Promise<Visit> {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      reducedMotion: "reduce",
      permissions: ["clipboard-read", "clipboard-write"],
      ...options,
    });
    const visit = new Visit(await context.newPage(), world.server.url);
    await context.exposeFunction("reportViolation", (what: string) => visit.#faults.push(`CSP: ${what}`));
    await context.addInitScript(
      `addEventListener("securitypolicyviolation", (e) => reportViolation(e.violatedDirective + " " + e.blockedURI))`,
    );
    const response = await visit.page.goto(`${visit.origin}/admin`);
    assert.match(response?.headers()["content-security-policy"] ?? "", /default-src 'none'/);
    return visit;
  }

  get dialog(): Locator {
    return this.page.getByRole("dialog");
  }

  async signIn(token = ADMIN_TOKEN): Promise<void> {
    await this.page.getByLabel("Admin token").fill(token);
    await this.page.keyboard.press("Enter");
  }

  /** Follows the navigation, and waits until everything on the page has loaded. */
  async go(name: string): Promise<void> {
    await this.page.waitForURL(/\/admin\/\w/);
    await this.page.getByRole("navigation", { name: "Console" }).getByRole("link", { name }).click();
    await this.page.getByRole("heading", { name, level: 1 }).waitFor();
    await this.page.getByRole("status", { name: "Loading" }).first().waitFor({ state: "detached" });
  }

  press(name: string | RegExp): Promise<void> {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  /** Picks one of a row of pills. */
  choose(name: string): Promise<void> {
    return this.page.getByRole("radiogroup").getByText(name, { exact: true }).click();
  }

  shows(text: string | RegExp, within: Page | Locator = this.page): Promise<void> {
    return within.getByText(text).first().waitFor();
  }

  rows(table: string, hasText?: string): Locator {
    return this.page.getByRole("table", { name: table, exact: true }).locator("tbody tr", { hasText });
  }

  select(name: string, label: string): Promise<unknown> {
    return this.page.getByRole("combobox", { name, exact: true }).selectOption({ label });
  }

  async download(button: string): Promise<{ name: string; bytes: Uint8Array }> {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.press(button)]);
    return { name: file.suggestedFilename(), bytes: await Deno.readFile(await file.path()) };
  }

  async copy(label: string): Promise<string> {
    await this.page.evaluate(`navigator.clipboard.writeText("")`);
    await this.press(`Copy ${label}`);
    return await eventually(() => this.page.evaluate<string>("navigator.clipboard.readText()"), "the copy");
  }

  /** Fails if the page threw, broke its content security policy or asked another origin for anything. */
  assertContained(): void {
    assert.deepEqual(this.#faults, []);
    assert.deepEqual(this.urls.filter((url) => !url.startsWith(`${this.origin}/`)), []);
  }
}
