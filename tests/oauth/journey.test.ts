import assert from "node:assert/strict";
import * as current from "@modelcontextprotocol/client";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Page } from "playwright-core";
import { HOUR } from "../../common/clock.ts";
import { readImageHeader } from "../../common/image_header.ts";
import { createAccessKey, revokeAccessKey } from "../../core/accounts/access_keys.ts";
import { browserTest } from "../../dev/harness/browser.ts";
import { type Loose, TestClient } from "../../dev/harness/client.ts";
import { startWorld, type World } from "../../dev/harness/world.ts";
import { newDraft, runJob } from "../studio/support.ts";
import { Connector } from "./_connector.ts";
import { linkIn } from "./_visitor.ts";

const INFO = { name: "chat", version: "1.0.0" };
const SDKS: Loose = {
  "1.x": { client: () => new LegacyClient(INFO), Transport: LegacyTransport },
  "2.x": {
    client: () => new current.Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    Transport: current.StreamableHTTPClientTransport,
  },
};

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

async function enterKey(page: Page, key: string): Promise<void> {
  await page.getByLabel("Access key").fill(key);
  const loaded = page.waitForEvent("load");
  await page.keyboard.press("Enter");
  await loaded;
}

/** An official client that knows nothing but a URL, and opens sign-in pages in `page`. */
function chatApp(
  world: World,
  page: Page,
  site: ReturnType<typeof startChatSite>,
  sdk: string,
  path = "/mcp",
) {
  const saved: Loose = {};
  const authProvider: current.OAuthClientProvider = {
    redirectUrl: site.callbackUrl,
    clientMetadata: { client_name: "Chat", redirect_uris: [site.callbackUrl] },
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
  const client = SDKS[sdk].client();
  let transport: Loose;
  return Object.assign(new TestClient(client, (name, args) => client.callTool({ name, arguments: args })), {
    saved,
    connect: () =>
      client.connect(
        transport = new SDKS[sdk].Transport(new URL(path, world.server.url), { authProvider }),
      ),
    async finishSignIn() {
      const answer = await site.answerIn(page);
      await transport.finishAuth(sdk === "1.x" ? answer.get("code") : answer);
    },
    [Symbol.asyncDispose]: () => client.close(),
  });
}

async function makeImage(app: TestClient, prompt: string) {
  const [image] = (await app.call("generate_images", { prompt, size: "2048x2048" })).images;
  assert.equal((await readImageHeader(await (await fetch(image.url)).bytes()))?.width, 2048);
}

browserTest("signing in with a browser", async (browser, t) => {
  await using world = await startWorld({
    studio: { faults: { onlyResource: "https://mcp.dreamboothstudio.com/mcp", rotateRefreshTokens: true } },
  });
  await using site = startChatSite();
  await using context = await browser.newContext();
  const page = await context.newPage();
  const press = (name: string) => page.getByRole("button", { name }).click();
  const isUnauthorized = (error: Error) => /unauthorized/i.test(`${error.constructor.name} ${error.message}`);

  for (const sdk of Object.keys(SDKS)) {
    await t.step(
      `${sdk}: from the bare /mcp to a booth, a sprite and an image, through a restart and a refresh`,
      async () => {
        await using app = chatApp(world, page, site, sdk);
        await app.connect();
        await assert.rejects(app.call("list_projects"), isUnauthorized);
        assert.equal(await page.getByRole("heading").innerText(), "Connect Chat to Atelier?");
        await page.getByLabel("Read and create").check();
        await enterKey(page, await world.accessKey());
        await app.finishSignIn();
        const { draftId } = await newDraft(app);

        await world.restart({ PORT: new URL(world.server.url).port });
        const first = app.saved.tokens;
        world.clock.skip(HOUR);
        // Each of these meets the expired token, and refreshes it by itself.
        await Promise.all(["get_credits", "list_images", "list_projects"].map((tool) => app.call(tool)));
        assert.notEqual(app.saved.tokens.refresh_token, first.refresh_token);

        const { booth } = await runJob(app, "create_booth", { draftId });
        assert.equal(booth.projectId, world.studio.ledger("booth").at(-1)?.id);
        const sprite = await runJob(app, "create_character", { description: `A knight of ${sdk}` });
        assert.equal(sprite.state, "done");
        await makeImage(app, `A lighthouse for ${sdk}`);
        const sent = JSON.stringify(
          [world.ark, world.pixellab, world.studio].map(({ network }) => network.requests),
        );
        assert.ok(sent.includes(world.arkKey) && !sent.includes("plmcp_"));
      },
    );

    await t.step(`${sdk}: a key first and Studio by a link, then a replacement key`, async () => {
      const { key, token } = await createAccessKey(world.server.app.db, { name: "Team" });
      await using app = chatApp(world, page, site, sdk);
      await app.connect();
      await assert.rejects(app.call("list_images"), isUnauthorized);
      await enterKey(page, token);
      await app.finishSignIn();
      await makeImage(app, "A harbour");
      await page.goto(linkIn((await app.fail("get_credits")).message));
      await press("Connect");
      await page.getByText("can now read the account with the booths “Bandung Braga”").waitFor();
      assert.equal((await app.call("get_credits")).credits, 120);

      await revokeAccessKey(world.server.app.db, key.id);
      await assert.rejects(app.call("list_images"), isUnauthorized);
      await enterKey(page, await world.accessKey({ workspace: key.workspace }));
      await app.finishSignIn();
      assert.equal((await app.call("list_images")).images.length, 1);
    });

    await t.step(`${sdk}: Studio first and a key by a link`, async () => {
      await using app = chatApp(world, page, site, sdk);
      await app.connect();
      await assert.rejects(app.call("get_credits"), isUnauthorized);
      await press("Connect");
      await app.finishSignIn();
      assert.equal((await app.call("get_credits")).credits, 120);
      await page.goto(linkIn((await app.fail("generate_images", { prompt: "A forest" })).message));
      await enterKey(page, await world.accessKey());
      await page.getByText("The access key is added").waitFor();
      await makeImage(app, "A forest");
    });
  }

  await t.step(
    "an endpoint with no open tool starts the sign-in at the handshake, and Back shows the form",
    async () => {
      const key = await world.accessKey();
      await using app = chatApp(world, page, site, "1.x", "/mcp/seedream");
      await assert.rejects(app.connect(), isUnauthorized);
      assert.equal(await page.getByRole("heading").innerText(), "Connect Chat to Seedream?");
      for (
        const [typed, problem] of [[`${key}x`, /wrong, expired or revoked/], [
          "secret",
          /not an access key/,
        ]] as const
      ) {
        await enterKey(page, typed);
        assert.match(await page.getByRole("alert").innerText(), problem);
      }
      await page.goBack();
      await enterKey(page, key);
      await app.finishSignIn();
      await app.connect();
      await app.call("list_images");
    },
  );

  await t.step(
    "a client's name is text, the page fits a phone, and Cancel needs no key or cookie",
    async () => {
      const client_name = `<img src=x> & "${"W".repeat(60)}"`;
      const chat = await Connector.register(
        world,
        { client_name, redirect_uris: [site.callbackUrl] },
        "/mcp",
      );
      await page.setViewportSize({ width: 320, height: 640 });
      await page.goto(chat.authorizeUrl());
      assert.equal(await page.locator("h1 bdi").innerText(), client_name);
      assert.equal(await page.locator("dd strong").innerText(), new URL(site.callbackUrl).host);
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 320);
      assert.equal(
        await page.evaluate("getComputedStyle(document.body).display"),
        "grid",
        "The style applies",
      );
      await context.clearCookies();
      await press("Cancel");
      assert.equal((await site.answerIn(page)).get("error"), "access_denied");
    },
  );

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
