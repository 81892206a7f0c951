/** A deployment that has been in use for a month, for the pages that have nothing to show otherwise. */
import assert from "node:assert/strict";
import { DAY, utcDay } from "../../common/clock.ts";
import { accessKeyOfToken } from "../../core/accounts/access_keys.ts";
import { createGrant, grantOfCode, issueTokens } from "../../core/accounts/grants.ts";
import { type LedgerRow, replaceLedgerRow } from "../../core/spending/ledger.ts";
import { replaceSpending } from "../../core/spending/limits.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { ADMIN_TOKEN, type World } from "../../dev/harness/world.ts";

export async function adminPost(
  world: World,
  path: string,
  body: object = {},
  method = "POST",
): Promise<Loose> {
  const response = await fetch(`${world.server.url}/api/v1/admin${path}`, {
    method,
    headers: { authorization: `Bearer ${ADMIN_TOKEN}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  const reply = await response.json();
  assert.ok(response.ok, JSON.stringify(reply));
  return reply;
}

/** Records a finished sign-in to `/mcp/seedream`, and returns its access token. */
export async function connectApp(world: World, token: string, clientName: string, redirectHost: string) {
  const { db } = world.server.app;
  const key = await accessKeyOfToken(db, token);
  assert.ok(key);
  const redirectUri = `https://${redirectHost}/callback`;
  const consent = { clientId: clientName, clientName, redirectHost, redirectUri, codeChallenge: "unused" };
  const grant = await grantOfCode(db, await createGrant(db, key, { ...consent, endpoint: "/mcp/seedream" }));
  const tokens = grant && await issueTokens(db, grant.id);
  assert.ok(tokens);
  return tokens.accessToken;
}

/** Books a request as the engine would have, some days ago. */
export function spend(world: World, key: Loose, daysAgo: number, charge: Partial<LedgerRow>) {
  const row: LedgerRow = {
    at: world.clock.now() - daysAgo * DAY,
    jobId: crypto.randomUUID(),
    step: "paid",
    tool: "create_character",
    provider: "pixellab",
    outcome: "billed",
    count: 1,
    workspace: key.workspace,
    accessKeyId: key.id,
    ...charge,
  };
  const spent = { reserved: 0, days: { [utcDay(row.at)]: row.count } };
  return world.server.app.db.transact(async (tx) => {
    await replaceLedgerRow(tx, undefined, row);
    const owner = { accessKeyId: key.id, provider: row.provider };
    await replaceSpending(tx, owner, [{ reserved: 0, days: {} }, spent], world.clock.now());
  });
}

export async function makeBusy(world: World): Promise<void> {
  const accounts = [{ generations: 4210, usd: 12.5 }, { generations: 1675 }, { generations: 0 }];
  const keys = accounts.map((account) => world.pixellab.addAccount(account).key);
  await adminPost(world, "/keys", { provider: "pixellab", keys });
  const spare = await adminPost(world, "/keys", { provider: "ark", keys: [world.ark.addKey()] });
  await adminPost(world, `/keys/${spare.results[0].id}/disable`);

  const issue = (body: object) => adminPost(world, "/mcp-keys", body);
  const old = await issue({ name: "Game jam", workspace: "jam", toolsets: ["pixellab"] });
  await adminPost(world, `/mcp-keys/${old.id}/revoke`);
  const team = await issue({ name: "Art team", workspace: "art", dailyLimits: { pixellab: 200, ark: 40 } });
  await adminPost(world, `/mcp-keys/${team.id}`, { monthlyLimits: { pixellab: 2000, ark: 500 } }, "PATCH");
  const posters = await issue({
    name: "Posters",
    workspace: "art",
    toolsets: ["seedream"],
    expiresInDays: 30,
  });
  await connectApp(world, posters.token, "ChatGPT", "chatgpt.com");
  for (let day = 0; day < 30; day++) {
    const pace = day % 7 >= 5 ? 0.3 : 1.4 - day / 40;
    await spend(world, team, day, { count: Math.round(pace * (20 + day * 7 % 13)) });
    await spend(world, day > 18 ? old : team, day, {
      tool: "animate_character",
      count: Math.round(pace * (32 + day * 11 % 23)),
    });
  }
  await spend(world, team, 3, { outcome: "unknown", count: 8 });

  const client = await world.connect({ key: team.token });
  const { images } = await client.call("generate_images", { prompt: "A lighthouse at sunset", size: "1K" });
  await client.finish((await client.call("create_character", { description: "A lighthouse keeper" })).jobId);
  world.ark.failNext("OutputImageSensitiveContentDetected", { times: 2 });
  await client.call("generate_images", {
    prompt: "The same lighthouse in a storm",
    images: [images[0].id],
    size: "1K",
    num_images: 3,
  });
  world.ark.failNext("InputTextSensitiveContentDetected");
  await client.fail("generate_images", { prompt: "A poster for the winter fair", size: "1K" });
  const hung = world.ark.hang();
  await client.call("generate_images", { prompt: "A harbour in morning fog", size: "1K", wait_seconds: 0 });
  await hung.reached;
}
