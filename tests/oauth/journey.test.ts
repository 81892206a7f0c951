import assert from "node:assert/strict";
import {
  Client,
  type OAuthClientProvider,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import type { Page } from "playwright-core";
import { HOUR } from "../../common/clock.ts";
import { readImageHeader } from "../../common/image_header.ts";
import { createAccessKey, revokeAccessKey } from "../../core/accounts/access_keys.ts";
import { browserTest } from "../../dev/harness/browser.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { Connector } from "./_connector.ts";

/** A chat app's site. Like real ones, its callback sends the browser on to another origin. */
function startChatSite() {
  const listen = { hostname: "127.0.0.1", port: 0, onListen() {} };
  const home = Deno.serve(listen, () => new Response("Back in the chat"));
  const homeUrl = `http://127.0.0.1:${home.addr.port}/`;
  const callback = Deno.serve(listen, ({ url }) => Response.redirect(homeUrl + new URL(url).search));
  return {
    callbackUrl: `http://127.0.0.1:${callback.addr.port}/callback`,
    async answerIn(page: Page) {
      await page.waitForURL((url) => url.href.startsWith(homeUrl));
      return new URL(page.url()).searchParams;
    },
    async [Symbol.asyncDispose]() {
      await Promise.all([home.shutdown(), callback.shutdown()]);
    },
  };
}

/** Keeps in `saved` what the official client gives it, and opens sign-in pages in `page`. */
function browserProvider(page: Page, redirectUrl: string, saved: Loose): OAuthClientProvider {
  return {
    redirectUrl,
    clientMetadata: { client_name: "Chat", redirect_uris: [redirectUrl] },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (state) => void (saved.discovery = state),
    invalidateCredentials: (scope) => void delete saved[scope],
    redirectToAuthorization: async (url) => void await page.goto(url.href),
  };
}

async function enterKey(page: Page, key: string): Promise<void> {
  await page.getByLabel("Access key").fill(key);
  await page.keyboard.press("Enter");
}

browserTest("signing in with a browser", async (browser, t) => {
  await using world = await startWorld();
  await using site = startChatSite();
  await using context = await browser.newContext();
  const page = await context.newPage();
  const { db } = world.server.app;

  await t.step(
    "the official client goes from a bare URL to an image, a refresh and a revoked key",
    async () => {
      const { key, token } = await createAccessKey(db, { name: "Team" });
      const saved: Loose = {};
      const transport = new StreamableHTTPClientTransport(new URL("/mcp/seedream", world.server.url), {
        authProvider: browserProvider(page, site.callbackUrl, saved),
      });
      const client = new Client({ name: "chat", version: "1.0.0" });
      await client.connect(transport);
      const call = async (name: string, args = {}): Promise<Loose> =>
        (await client.callTool({ name, arguments: args })).structuredContent;
      const draw = () => call("generate_images", { prompt: "A lighthouse at dusk", size: "2048x2048" });

      await assert.rejects(draw(), UnauthorizedError);
      assert.equal(await page.getByRole("heading").innerText(), "Connect Chat to Seedream?");
      await enterKey(page, `${token}x`);
      assert.match(await page.getByRole("alert").innerText(), /wrong, expired or revoked/);
      await enterKey(page, token);
      await transport.finishAuth(await site.answerIn(page));

      const [image] = (await draw()).images;
      assert.equal((await readImageHeader(await (await fetch(image.url)).bytes()))?.width, 2048);
      const byKey = await world.connect({ key: token });
      assert.equal((await byKey.call("list_images")).images[0].id, image.id);

      const first = saved.tokens;
      world.clock.skip(HOUR);
      // Each of these meets the expired token, and refreshes it by itself.
      for (const { images } of await Promise.all([1, 2, 3].map(() => call("list_images")))) {
        assert.equal(images[0].id, image.id);
      }
      assert.notEqual(saved.tokens.refresh_token, first.refresh_token);
      const sentUpstream = JSON.stringify(world.ark.network.requests);
      assert.ok(sentUpstream.includes(world.arkKey) && !sentUpstream.includes("plmcp_"));

      await revokeAccessKey(db, key.id);
      await assert.rejects(call("list_images"), UnauthorizedError);
      await enterKey(page, token);
      assert.match(await page.getByRole("alert").innerText(), /wrong, expired or revoked/);
      await client.close();
    },
  );

  await t.step("a client's name is text, the page fits a phone, and Cancel needs no key", async () => {
    const client_name = `<img src=x> & "${"W".repeat(60)}"`;
    const chat = await Connector.register(world, { client_name, redirect_uris: [site.callbackUrl] });
    await page.setViewportSize({ width: 320, height: 640 });
    await page.goto(chat.authorizeUrl());
    assert.equal(await page.locator("h1 bdi").innerText(), client_name);
    assert.equal(await page.locator("dd strong").innerText(), new URL(site.callbackUrl).host);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 320);
    assert.equal(await page.evaluate("getComputedStyle(document.body).display"), "grid", "The style applies");
    await page.getByRole("button", { name: "Cancel" }).click();
    assert.equal((await site.answerIn(page)).get("error"), "access_denied");
  });

  await t.step("a pop-up can still reach the window that opened it", async () => {
    const chat = await Connector.register(world, { redirect_uris: [site.callbackUrl] });
    await page.goto(site.callbackUrl);
    const opened = page.waitForEvent("popup");
    await page.evaluate(`void open(${JSON.stringify(chat.authorizeUrl())})`);
    const popup = await opened;
    await enterKey(popup, await world.accessKey());
    assert.ok((await site.answerIn(popup)).has("code"));
    assert.equal(await popup.evaluate("opener !== null"), true);
  });
});
