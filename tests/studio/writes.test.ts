import assert from "node:assert/strict";
import { eventually } from "../../dev/harness/world.ts";
import { rawCall, signedIn } from "./support.ts";

const adjustments = { contrast: 112, shadows: 10 };

Deno.test("a filter is previewed for free, then saved privately as Studio stored it", async () => {
  await using t = await signedIn();
  const preview = await t.client.call("preview_filter", { adjustments });
  assert.deepEqual([preview.previewed, preview.notPreviewed], [["contrast"], ["shadows"]]);
  assert.match(preview.note, /also applies shadows/);
  assert.deepEqual(t.studio.ledger(), []);
  const filter = await t.client.call("create_filter", { name: " Warm ", adjustments });
  const id = t.studio.ledger("filter")[0]?.id;
  assert.deepEqual(filter, {
    kind: "filter",
    id,
    name: "Warm",
    isPublic: false,
    adjustments,
    previewUrl: preview.previewUrl,
    dashboardUrl: `${t.studio.url}/dashboard/filters/${id}`,
  });
});

Deno.test("an unknown or out-of-range adjustment is an error, not dropped", async () => {
  await using t = await signedIn();
  for (const tool of ["preview_filter", "create_filter"]) {
    const name = tool === "create_filter" ? "Warm" : undefined;
    assert.match((await t.client.fail(tool, { name, adjustments: { warmth: 5 } })).message, /warmth/);
    assert.match((await t.client.fail(tool, { name, adjustments: { blur: 11 } })).message, /blur/);
  }
  assert.deepEqual(t.studio.network.requests, []);
});

Deno.test("without the preview route a filter can still be created", async () => {
  await using t = await signedIn();
  t.studio.faults.notDeployed = ["GET /api/filters/preview"];
  assert.match((await t.client.fail("preview_filter", { adjustments })).message, /create_filter still works/);
  const filter = await t.client.call("create_filter", { name: "Warm", adjustments });
  assert.deepEqual([filter.name, filter.previewUrl], ["Warm", undefined]);
  assert.match(filter.note, /no preview/);
});

Deno.test("a preview whose address is not https is an error", async () => {
  await using t = await signedIn({ studio: { imageOrigin: "http://cdn.example.com" } });
  assert.match((await t.client.fail("preview_filter", { adjustments })).message, /no preview image/);
});

Deno.test("a copy names its source and has no public link", async () => {
  await using t = await signedIn();
  const projectId = t.studio.booth("Bandung")._id;
  await t.client.call("duplicate_project", { projectId });
  const copy = await t.client.call("duplicate_project", { projectId });
  assert.deepEqual([copy.title, copy.slug], ["Bandung Braga-copy-1", undefined]);
  assert.deepEqual(copy.copiedFrom, { id: projectId, title: "Bandung Braga" });
  assert.equal(
    copy.dashboardUrl,
    `${t.studio.url}/dashboard/projects/${t.studio.booth(copy.title)._id}/editor`,
  );
});

Deno.test("a write whose reply is lost is neither retried nor called retryable", async () => {
  await using t = await signedIn();
  const faults = [{ kind: "lose-reply" }, { kind: "gateway", status: 502 }, {
    kind: "gateway",
    status: 504,
  }] as const;
  for (const [before, fault] of faults.entries()) {
    t.studio.network.inject("POST /api/filters", fault);
    const { code, meta, message } = await t.client.fail("create_filter", { name: "Warm", adjustments });
    assert.deepEqual([code, meta.retryable], ["outcome_unknown", false]);
    assert.match(message, /Look at .*\/dashboard before trying again/);
    assert.equal(t.studio.ledger("filter").length, before + 1);
  }
  t.studio.network.inject("POST /api/projects", { kind: "stall" });
  const stalled = t.client.fail("duplicate_project", { projectId: t.studio.booth("Bali")._id });
  await eventually(() => t.studio.ledger("copy").length);
  t.world.clock.advance(35_000);
  assert.equal((await stalled).code, "outcome_unknown");
  assert.equal(t.studio.ledger("copy").length, 1);
});

Deno.test("a refused write relays Studio's own sentence", async () => {
  await using t = await signedIn();
  const body = JSON.stringify({ error: "Your plan allows\n3 booths" });
  t.studio.network.inject("POST /api/projects", { kind: "reply", status: 403, body });
  const { message, meta } = await t.client.fail("duplicate_project", {
    projectId: t.studio.booth("Bali")._id,
  });
  assert.deepEqual([message, meta.status, meta.retryable], ["Your plan allows 3 booths.", 403, false]);
});

Deno.test("a read-only token's write asks the client for the write scope", async () => {
  await using t = await signedIn();
  const { body, challenge } = await rawCall(
    t.world,
    "create_filter",
    { name: "Warm", adjustments },
    t.studio.issueToken("read"),
  );
  assert.match(
    challenge ?? body.result._meta["mcp/www_authenticate"][0],
    /insufficient_scope.*booths:read booths:write/,
  );
  assert.match(JSON.stringify(body), /This connection is read-only/);
  assert.deepEqual(t.studio.ledger(), []);
});
