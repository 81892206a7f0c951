/** Shows cards in Chromium through the preview's miniature chat client, and records all that they ask for. */
import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import type { Browser, Frame, Page } from "playwright-core";

type Data = Record<string, unknown>;

export const MARKUP = `</script><img src=x onerror="document.title='owned'"><b>bold</b>`;

export interface Showing {
  html: string;
  csp: { resourceDomains?: string[]; connectDomains?: string[] };
  result?: unknown;
  bridge?: "standard" | "openai";
  callTool?: (name: string, args: Data) => unknown;
  saved?: unknown;
  tool?: unknown;
  locale?: string;
  /** The host refuses links and messages. */
  declines?: boolean;
}

export interface ShownCard {
  frame: Frame;
  calls: { name: string; args: Data }[];
  /** The values of the card's requests of one kind, once there are `count` of them. */
  requests: (kind: string, count?: number) => Promise<unknown[]>;
  /** Waits until the text is visible. */
  shows: (text: string | RegExp) => Promise<void>;
  text: () => Promise<string>;
  restyle: (look: { theme: string; locale: string }) => Promise<unknown>;
  /** Replaces the result, which is far quicker than loading the card again. */
  deliver: (result: unknown) => Promise<unknown>;
  tearDown: () => Promise<unknown>;
}

export interface Chat extends AsyncDisposable {
  origin: string;
  page: Page;
  /** Replaces the card on show. */
  show: (showing: Showing) => Promise<ShownCard>;
  /** Fails if a card threw, broke its CSP, opened a window or fetched anything but a loopback image. */
  assertContained: () => void;
}

async function startPreview(): Promise<{ origin: string; process: Deno.ChildProcess }> {
  const process = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--quiet", "preview/serve.ts", "0"],
    cwd: fileURLToPath(new URL("../../widgets", import.meta.url)),
    stdout: "piped",
  }).spawn();
  for await (const line of createInterface({ input: Readable.from(process.stdout) })) {
    return { origin: new URL(line.slice(line.indexOf("http"))).origin, process };
  }
  throw new Error("The preview did not start.");
}

export async function openChat(browser: Browser): Promise<Chat> {
  const { origin, process } = await startPreview();
  const page = await browser.newPage({ viewport: { width: 320, height: 1200 } });
  await page.clock.install();
  await page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
  await page.goto(`${origin}/blank`);
  await page.evaluate(`import("/frame.js").then((module) => { globalThis.showCard = module.showCard; })`);
  await page.evaluate(`document.body.style.margin = 0`);

  const escapes: string[] = [];
  page.on("pageerror", (error) => escapes.push(error.message));
  page.on("popup", (popup) => escapes.push(`popup ${popup.url()}`));
  page.on(
    "console",
    (message) => /Content Security Policy|sandbox/.test(message.text()) && escapes.push(message.text()),
  );
  page.on("request", (request) => {
    const allowed = request.resourceType() === "image" && new URL(request.url()).hostname === "127.0.0.1";
    if (!allowed) escapes.push(`request ${request.url()}`);
  });

  let current: { showing: Showing; calls: ShownCard["calls"]; asked: [string, unknown][] };
  await page.exposeFunction("callTool", (name: string, args: Data) => {
    current.calls.push({ name, args });
    return current.showing.callTool?.(name, args);
  });
  await page.exposeFunction("onRequest", (kind: string, value: unknown) => {
    current.asked.push([kind, value]);
    return !current.showing.declines;
  });

  async function show(showing: Showing): Promise<ShownCard> {
    await page.evaluate(`document.body.replaceChildren()`);
    const { calls, asked } = current = { showing, calls: [], asked: [] } as typeof current;
    const options = JSON.stringify({ bridge: "standard", theme: "light", locale: "en", ...showing });
    const callTool = showing.callTool ? "callTool" : "callTool: undefined";
    await page.evaluate(
      `showCard(document.body, { ...${options}, ${callTool}, onRequest }).then((c) => { globalThis.controls = c; })`,
    );
    const frame = await (await page.waitForSelector("iframe")).contentFrame();
    assert.ok(frame);
    await frame.waitForSelector(showing.result ? "h1" : "main");
    return {
      frame,
      calls,
      async requests(kind, count = 1) {
        const values = () => asked.filter(([asked]) => asked === kind).map(([, value]) => value);
        await until(() => values().length >= count);
        return values();
      },
      shows: (text) => frame.getByText(text).first().waitFor(),
      text: () => frame.innerText("main"),
      restyle: (look) => page.evaluate(`controls.restyle(${JSON.stringify(look)})`),
      deliver: (result) => page.evaluate(`controls.deliver(${JSON.stringify(result)})`),
      tearDown: () => page.evaluate(`controls.tearDown()`),
    };
  }

  return {
    origin,
    page,
    show,
    assertContained: () => assert.deepEqual(escapes.splice(0), []),
    async [Symbol.asyncDispose]() {
      process.kill();
      await process.status;
    },
  };
}

/** Repeats `check`, which may move a clock on, until it holds. */
export async function until(check: () => unknown): Promise<void> {
  const deadline = Date.now() + 30_000;
  while (!await check()) {
    assert.ok(Date.now() < deadline, `Never true: ${check}`);
    await new Promise((resolve) => setTimeout(resolve, 15));
  }
}

/** Waits until the card has images, all of which have loaded. */
export function imagesLoaded({ frame }: ShownCard): Promise<void> {
  return until(() =>
    frame.evaluate(`document.images.length && [...document.images].every((i) => i.naturalWidth)`)
  );
}
