import assert from "node:assert/strict";
import { DAY } from "../../common/clock.ts";
import { browserTest } from "../../dev/harness/browser.ts";
import { ADMIN_TOKEN, startWorld } from "../../dev/harness/world.ts";
import { NO_PROVIDER_KEYS, Visit } from "./_visit.ts";

browserTest(
  "the console leads from an empty server to a working client, then revokes it",
  async (browser, t) => {
    await using world = await startWorld({ env: NO_PROVIDER_KEYS });
    const visit = await Visit.open(browser, world);
    const { page } = visit;
    let pasted = { url: "", headers: { "X-Api-Key": "" } };
    let token = "";
    // Neither provider documents the form of its keys.
    const arkKey = world.ark.addKey("sk_live_0a1b2c3d4e5f6789");

    await t.step("a wrong token is refused, and the right one opens the first steps", async () => {
      await visit.signIn("not-the-admin-token");
      await visit.shows("not the admin token", page.getByRole("alert"));
      await visit.signIn(` ${ADMIN_TOKEN} `);
      await page.waitForURL("**/admin/start");
    });

    await t.step("a key that the provider rejects is not added, and a good one is", async () => {
      await visit.choose("Seedream");
      await page.getByLabel("Seedream API keys").fill(crypto.randomUUID());
      await visit.press("Check and add");
      await visit.shows("Not added");
      await page.getByLabel("Seedream API keys").fill(`${arkKey}\n`);
      await visit.press("Check and add");
      await visit.shows("1 Seedream key in the pool.");
    });

    await t.step("every client's configuration is copied with the new key in it", async () => {
      await visit.press("Create access key");
      token = await visit.copy("Access key");
      for (const client of ["Claude Code", "Claude Desktop", "VS Code", "Codex", "OpenCode", "Cursor"]) {
        await visit.choose(client);
        const text = await visit.copy(`${client} configuration`);
        assert.ok(
          text.includes("X-Api-Key") && text.includes(token) && text.includes(`${world.server.url}/mcp/art`),
          text,
        );
        if (client === "Cursor") pasted = JSON.parse(text).mcpServers.atelier;
      }
      await visit.choose("ChatGPT, claude.ai");
      assert.equal(await visit.copy("Address"), `${world.server.url}/mcp/art`);
    });

    await t.step("a client set up from the clipboard makes an image, and the page notices", async () => {
      await visit.shows("Waiting for your client");
      const client = await world.connect({ path: pasted.url, headers: pasted.headers });
      const made = await client.call("generate_images", { prompt: "A lighthouse", size: "1K" });
      assert.equal(made.images.length, 1);
      assert.deepEqual(world.ark.ledger.map(({ key }) => key), [arkKey]);
      await visit.shows("Your client is connected.");
    });

    await t.step("the work appears in jobs and usage", async () => {
      await visit.go("Jobs");
      await visit.shows("Done", visit.rows("Recent jobs", "My computer"));
      await visit.go("Usage");
      await page.getByRole("radio", { name: /: 1 image$/ }).waitFor({ state: "attached" });
    });

    await t.step("a later visit stays signed in, and opens on the pool", async () => {
      await page.goto(`${visit.origin}/admin`);
      await page.waitForURL("**/admin/keys");
      await visit.shows("Taking work", page.getByRole("region", { name: "Seedream pool" }));
    });

    await t.step("revoking the key refuses its next call, and is audited", async () => {
      await visit.go("Access keys");
      await visit.press("Revoke My computer");
      await visit.press("Revoke key");
      await visit.shows("Revoked", visit.rows("Access keys"));
      const call = { name: "generate_images", arguments: { prompt: "Another", size: "1K" } };
      const refused = await world.post("tools/call", call, { key: token });
      await refused.body?.cancel();
      assert.equal(refused.status, 401);
      assert.equal(world.ark.ledger.length, 1);
      await visit.go("Audit log");
      await visit.shows("My computer", visit.rows("Audit log", "Access key revoked"));
    });

    await t.step("no secret is left in an address, the browser's storage or the page", async () => {
      const left = JSON.stringify([visit.urls, await page.context().storageState(), await page.content()]);
      for (const secret of [ADMIN_TOKEN, world.arkKey, token]) assert.ok(!left.includes(secret));
    });

    await t.step("a session that has run out asks for the token, and returns to the same page", async () => {
      world.clock.skip(DAY);
      // The browser does not share the clock, so its cookie is ended by hand.
      await page.context().clearCookies();
      await page.reload();
      await visit.shows("Your session has ended.");
      await visit.signIn();
      await visit.rows("Audit log").first().waitFor();
    });

    await t.step("signing out lasts through a reload", async () => {
      await visit.press("Sign out");
      await page.getByLabel("Admin token").waitFor();
      await page.reload();
      await page.getByLabel("Admin token").waitFor();
      assert.deepEqual(await page.context().cookies(), []);
    });

    visit.assertContained();
  },
);
