import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { HOUR, SECOND } from "../../common/clock.ts";
import { Connector } from "../oauth/_connector.ts";
import { Network } from "../../dev/simulators/kit.ts";
import { connectLegacy, type Loose } from "../../dev/harness/client.ts";
import { ADMIN_TOKEN, eventually, startWorld, type World } from "../../dev/harness/world.ts";
import { adminApi, signIn } from "./_api.ts";

const SECRET = "a-marked-sealing-secret";

/** Secrets by name. A flow adds each one that it meets. */
type Marked = Record<string, string>;

async function visit(url: string, init?: RequestInit): Promise<number> {
  const response = await fetch(url, init);
  await response.body?.cancel();
  return response.status;
}

async function administer(world: World, marked: Marked): Promise<string> {
  const session = await signIn(world.server);
  const admin = adminApi(world.server, session);
  const [added, wrong] = [world.pixellab.addAccount().key, crypto.randomUUID()];
  await admin.call("POST /keys", { provider: "pixellab", keys: [added, wrong] });
  const first = await admin.call("POST /mcp-keys", { name: "marked" });
  const { token } = await admin.call(`POST /mcp-keys/${first.id}/rotate`);
  await admin.fail(`POST /mcp-keys/${token}/revoke`);
  await adminApi(world.server, { authorization: "Bearer a-mistyped-admin-token" }).fail("GET /status");
  Object.assign(marked, {
    "console cookie": session.cookie.split("=")[1],
    "CSRF token": session["x-csrf-token"],
    "added key": added,
    "rejected key": wrong,
    "rotated access key": first.token.slice(-43),
    "access key": token.slice(-43),
    "mistyped admin token": "a-mistyped-admin-token",
  });
  return token;
}

async function spend(world: World, marked: Marked, key: string): Promise<void> {
  const client = await world.connect({ key, kind: "sse" });
  const { id } = await client.call("create_character", { description: "a knight" });
  await client.call("get_character", { character_id: id });
  await client.fail("get_character", { character_id: crypto.randomUUID() });
  const { download_url: exported } = await client.call("export_asset", { id });
  assert.equal(await visit(exported), 200);
  marked["export signature"] = new URL(exported).searchParams.get("signature") ?? "";
  await client.call("generate_images", { prompt: "a bay" });
  const kept = await eventually(async () =>
    (await client.call("list_images")).images.find(({ kept }: Loose) => kept)
  );
  assert.equal(await visit(kept.url), 200);
  marked["link signature"] = new URL(kept.url).searchParams.get("signature") ?? "";

  const stream = (await fetch(`${world.server.url}/sse`)).body?.getReader();
  const endpoint = new TextDecoder().decode((await stream?.read())?.value).match(/data: (\S+)/)?.[1] ?? "";
  assert.equal((await world.post("ping", {}, { path: endpoint })).status, 202);
  await stream?.cancel();
  marked["SSE session id"] = endpoint.split("=")[1] ?? "";
}

async function signInByOAuth(world: World, marked: Marked, key: string): Promise<void> {
  const connector = await Connector.register(world);
  const code = await connector.code(key);
  const first = (await connector.exchange(code)).json;
  const renewed = (await connector.refresh(first.refresh_token)).json;
  assert.equal(await connector.statusWith(renewed.access_token), 200);
  Object.assign(marked, {
    "OAuth code": code.slice(-20),
    "PKCE verifier": connector.verifier,
    "OAuth access token": renewed.access_token.slice(-20),
    "OAuth refresh token": renewed.refresh_token.slice(-20),
  });
}

/** A desktop client's own process, which takes Studio's OAuth code on a listener. Returns its log. */
async function signInOverStdio(world: World, marked: Marked, env: Record<string, string>): Promise<string> {
  const transport = new StdioClientTransport({ ...world.launch("stdio", env), stderr: "pipe" });
  const log = text(transport.stderr as Readable);
  const client = await connectLegacy(transport);
  try {
    assert.equal(await visit((await client.call("connect_account", { access: "write" })).authUrl), 200);
    world.clock.skip(2 * HOUR);
    await client.call("get_credits");
  } finally {
    await client.close();
  }
  const { network } = world.studio;
  const [exchange, renewal] = network.seen("POST /api/oauth/token").map(({ body }) =>
    new URLSearchParams(body)
  );
  Object.assign(marked, {
    "Studio OAuth code": exchange?.get("code") ?? "",
    "Studio refresh token": renewal?.get("refresh_token") ?? "",
    "Studio access token": network.seen("GET /api/credits").at(-1)?.headers.authorization?.slice(7) ?? "",
  });
  return await log;
}

async function useStudio(world: World, marked: Marked): Promise<void> {
  const { studio } = world;
  const bearer = studio.issueToken();
  const operator = await world.connect({ bearer });
  await operator.call("list_projects");
  await operator.finish((await operator.call("start_booth", { prompt: "A floral wedding" })).jobId);

  const startLink = async (name: string) => {
    const client = await world.connect();
    const { authUrl } = await client.call("connect_account");
    marked[`${name} device state`] = new URL(authUrl).searchParams.get("state") ?? "";
    marked[`${name} session id`] = client.sessionId ?? "";
    const poll = () => (world.clock.skip(3 * SECOND), client.call("connection_status"));
    return { client, poll };
  };
  const approved = await startLink("approved");
  studio.approveDeviceFlow();
  await eventually(async () => (await approved.poll()).connected);
  await approved.client.call("get_credits");
  marked["device token"] = studio.network.seen("GET /api/credits").at(-1)?.headers.authorization?.slice(7) ??
    "";
  marked["Studio bearer"] = bearer;

  // The runtime's error for a request that fails quotes its whole URL.
  const stranded = await startLink("stranded");
  await studio.close();
  await stranded.poll();
}

/** The files as they lie on disk, with what was since deleted, and then each value in one piece. */
async function databaseText(folder: string): Promise<string> {
  const files = [...Deno.readDirSync(folder)].filter(({ name }) => name.startsWith("atelier.sqlite"));
  const raw = files.map(({ name }) => Buffer.from(Deno.readFileSync(join(folder, name))).toString("latin1"));
  using kv = await Deno.openKv(join(folder, "atelier.sqlite"));
  const values = JSON.stringify(
    await Array.fromAsync(kv.list({ prefix: [] })),
    (_, value) => value instanceof Uint8Array ? Buffer.from(value).toString("latin1") : value,
  );
  return [...raw, values].join("\n");
}

Deno.test("after every flow, no secret is in the log, the spans or the database", async (t) => {
  const collector = new Network(() => Response.json({}));
  await using _collecting = { [Symbol.asyncDispose]: () => collector.close() };
  await using world = await startWorld({ env: { ATELIER_SECRET: SECRET } });
  await world.server.stop();
  const tracing = {
    OTEL_DENO: "true",
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
    OTEL_BSP_SCHEDULE_DELAY: "50",
  };
  const traced = await world.spawn(tracing);
  world.server = { ...world.server, url: traced.url };
  const marked: Marked = {
    "ATELIER_SECRET": SECRET,
    "admin token": ADMIN_TOKEN,
    "PixelLab key": world.pixellabAccount.key,
    "Ark key": world.arkKey,
  };
  const key = await administer(world, marked);
  await spend(world, marked, key);
  await signInByOAuth(world, marked, key);
  const stdioLog = await signInOverStdio(world, marked, tracing);
  await useStudio(world, marked);
  assert.equal(await traced.kill("SIGTERM"), 0);

  const places = {
    log: traced.stderr() + stdioLog,
    telemetry: collector.requests.map(({ body }) => body).join("\n"),
    database: await databaseText(world.env.ATELIER_DATA_DIR ?? ""),
  };
  const spans: Loose[] = collector.seen("POST /v1/traces").flatMap(({ body }) =>
    JSON.parse(body).resourceSpans
  )
    .flatMap(({ scopeSpans }) => scopeSpans).flatMap(({ spans }) => spans);
  const attribute = (span: Loose, name: string) =>
    span.attributes.find(({ key }: Loose) => key === name)?.value.stringValue;

  await t.step("the search finds what is there", () => {
    for (const text of Object.values(places)) assert.ok(text.includes("generate_images"));
    assert.doesNotMatch(places.log, /internal_error/);
    const redacted = spans.filter((span) => attribute(span, "url.query") === "REDACTED");
    for (
      const path of ["/sse", "/files/images/", "/oauth/authorize", "/callback", "/api/auth/desktop/status"]
    ) {
      assert.ok(redacted.some((span) => attribute(span, "url.path").startsWith(path)), path);
    }
    assert.ok(redacted.some((span) => attribute(span, "exception.message")), "a request failed");
  });

  await t.step("and no secret", () => {
    const found = Object.entries(marked).flatMap(([name, secret]) => {
      assert.ok(secret.length >= 16, `${name} was captured`);
      return Object.entries(places).filter(([, text]) => text.includes(secret)).map(([place]) =>
        `${name}: ${place}`
      );
    });
    assert.deepEqual(found, []);
    assert.doesNotMatch(places.telemetry + places.log, /\?(?!REDACTED)[\w-]+=/);
  });

  await t.step("each tool call has one log line and one span, with its upstream requests under it", () => {
    const lines = places.log.split("\n").filter((line) => line.includes('"tool_call"')).map((line) =>
      JSON.parse(line)
    );
    const calls = spans.filter(({ name }) => name.startsWith("tools/call "));
    assert.deepEqual(
      calls.map((span) => `${span.name} ${attribute(span, "error.type") ?? "ok"}`).sort(),
      lines.map(({ tool, outcome }) => `tools/call ${tool} ${outcome}`).sort(),
    );
    const listing = calls.find(({ name }) => name.endsWith("list_projects"));
    const children = spans.filter(({ parentSpanId }) => parentSpanId === listing.spanId);
    assert.ok(children.some((span) => attribute(span, "url.path") === "/api/projects"));
  });
});
