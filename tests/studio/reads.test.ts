import assert from "node:assert/strict";
import { DAY, utcDay } from "../../common/clock.ts";
import { signedIn } from "./support.ts";

Deno.test("booths are listed with their links and without their designs, in either shape of reply", async () => {
  await using t = await signedIn();
  const { _id: id, slug, updatedAt } = t.studio.booth("Bandung");
  const listed = await t.client.call("list_projects");
  assert.equal(listed.count, t.studio.account.projects.length);
  assert.deepEqual(listed.projects.find((booth: { id: string }) => booth.id === id), {
    id,
    title: "Bandung Braga",
    slug,
    isActive: true,
    isPublic: true,
    currency: "IDR",
    country: "ID",
    updatedAt,
    dashboardUrl: `${t.studio.url}/dashboard/projects/${id}/editor`,
    boothUrl: `https://dreambooth.app/${slug}`,
  });
  t.studio.faults.wrapProjects = true;
  assert.deepEqual(await t.client.call("list_projects"), listed);
  t.studio.faults.drift = (body) => ({ booths: body.projects });
  assert.deepEqual(Object.keys(await t.client.call("list_projects")), ["note"]);
});

Deno.test("a week of one booth is its session count, and revenue says that it is the whole account's", async () => {
  await using t = await signedIn();
  const booth = t.studio.booth("Bandung")._id;
  const [from, to] = [utcDay(t.world.clock.now() - 6 * DAY), utcDay(t.world.clock.now())];
  const week = t.studio.account.sessions.filter(({ createdAt }) => createdAt >= from);
  const sessions = await t.client.call("get_sessions", {
    projectIds: ` ${booth.toUpperCase()};`,
    startDate: from.replaceAll("-", "/"),
    endDate: to,
    limit: 2,
  });
  assert.equal(sessions.total, week.filter(({ projectId }) => projectId === booth).length);
  assert.equal(sessions.returned, 2);
  const revenue = await t.client.call("get_revenue_summary", { groupBy: "day", from, to });
  const paid = week.filter(({ transactionStatus }) => transactionStatus === "settlement");
  assert.equal(revenue.totals[0].revenue, paid.reduce((sum, row) => sum + row.amount + row.reprintAmount, 0));
  assert.equal(revenue.scope, "account");
  assert.match(revenue.note, /whole account.*unaccounted is not lost money/);
});

Deno.test("revenue is Studio's own figures, one row for each currency", async () => {
  await using t = await signedIn();
  t.studio.mixCurrencies();
  const headers = { authorization: `Bearer ${t.token}` };
  const own = await (await fetch(`${t.studio.url}/api/me/revenue-summary`, { headers })).json();
  const revenue = await t.client.call("get_revenue_summary");
  assert.equal(revenue.mixedCurrency, true);
  assert.deepEqual([revenue.totals, revenue.buckets], [own.totals, own.buckets]);
  assert.equal(revenue.totals.length, 2);
  assert.ok(!("from" in revenue));
});

Deno.test("bad dates and ids are refused before Studio is asked", async () => {
  await using t = await signedIn();
  const refusals = [
    ["get_sessions", { startDate: "03/04/2026" }, /could be 2026-04-03 or 2026-03-04/],
    ["get_sessions", { projectIds: "Bandung" }, /list_projects/],
    ["get_sessions", { projectIds: "," }, /projectIds/],
    ["get_revenue_summary", { from: "2026-02-30" }, /not a calendar date/],
    ["get_wallet_transactions", { from: "2026-09-02", to: "2026-09-01" }, /is after/],
    ["get_project", { projectId: "bandung-braga" }, /not its name or slug/],
  ] as const;
  for (const [tool, args, message] of refusals) {
    const failure = await t.client.fail(tool, args);
    assert.equal(failure.code, "invalid_arguments");
    assert.match(failure.message, message);
  }
  assert.deepEqual(t.studio.network.requests, []);
});

Deno.test("rows can be filtered and paged, and hold no guest's details", async () => {
  await using t = await signedIn();
  const cash = t.studio.account.sessions.filter(({ paymentSource }) => paymentSource === "cash-voucher");
  const second = await t.client.call("get_sessions", { paymentSource: "Cash Voucher", limit: 3, page: 2 });
  assert.deepEqual(
    second.sessions,
    cash.slice(3, 6).map(({ customerName: _name, customerEmail: _email, customerPhone: _phone, ...row }) =>
      row
    ),
  );
  assert.deepEqual(second.leftOut, ["customerName", "customerEmail", "customerPhone"]);
  const wallet = await t.client.call("get_wallet_transactions", { limit: 4, page: 2 });
  assert.deepEqual(wallet.transactions, t.studio.account.wallet.slice(4, 8));
  assert.deepEqual([wallet.page, wallet.total, wallet.truncated], [2, t.studio.account.wallet.length, true]);
  t.studio.faults.ignorePage = true;
  for (const tool of ["get_sessions", "get_wallet_transactions"]) {
    assert.equal((await t.client.fail(tool, { page: 2 })).code, "page_unavailable");
  }
});

Deno.test("a 0 that comes of a wrong id or an unknown status word says so, and a true 0 does not", async () => {
  await using t = await signedIn();
  const [quiet, wrong] = [t.studio.booth("Surabaya")._id, "a".repeat(24)];
  const note = async (tool: string, args: Record<string, unknown>) => (await t.client.call(tool, args)).note;
  assert.match(await note("get_sessions", { projectIds: wrong }), /has no booth a{24}/);
  assert.match(await note("get_gallery_stats", { projectId: wrong }), /has no booth a{24}/);
  assert.match(
    await note("get_sessions", { transactionStatus: "paid" }),
    /may not use this transactionStatus/,
  );
  assert.equal(await note("get_sessions", { projectIds: quiet, transactionStatus: "pending" }), undefined);
  assert.equal(await note("get_gallery_stats", { projectId: quiet }), undefined);
});

Deno.test("a full wallet page with no total counts as truncated", async () => {
  await using t = await signedIn();
  t.studio.faults.drift = ({ transactions }) => ({ transactions });
  assert.equal((await t.client.call("get_wallet_transactions")).truncated, true);
  t.studio.account.wallet.length = 3;
  assert.equal((await t.client.call("get_wallet_transactions")).truncated, false);
});

Deno.test("a balance of zero is shown, and one that Studio left out stays absent", async () => {
  await using t = await signedIn();
  const { subscriptionEndDate } = t.studio.account.credits;
  const rest = { plan: "pro", subscriptionEndDate };
  assert.deepEqual(await t.client.call("get_credits"), {
    credits: 120,
    sessionCredits: 0,
    videoCredits: 4,
    ...rest,
  });
  for (const drift of ["missing", "null", "retyped"] as const) {
    t.studio.faults.drift = drift;
    assert.deepEqual(await t.client.call("get_credits"), rest, drift);
  }
});

Deno.test("gallery counts are Studio's, with or without its stats block", async () => {
  await using t = await signedIn();
  const projectId = t.studio.booth("Bandung")._id;
  const { active = 0, expired = 0 } = t.studio.account.media[projectId] ?? {};
  assert.deepEqual(await t.client.call("get_gallery_stats", { projectId }), {
    totalCount: active + expired,
    activeCount: active,
    expiredCount: expired,
  });
  t.studio.faults.drift = ({ totalCount }) => ({ totalCount });
  assert.deepEqual(await t.client.call("get_gallery_stats", { projectId }), { totalCount: active });
});

Deno.test("no device and monitoring unavailable are told apart, for one booth and for the fleet", async () => {
  await using t = await signedIn();
  const read = (title: string) => t.client.call("get_project", { projectId: t.studio.booth(title)._id });
  const [bali, surabaya] = [await read("Bali"), await read("Surabaya")];
  assert.deepEqual([bali.devices[0].liveness, bali.devices[0].closedReason], ["closed", "operator_exit"]);
  assert.deepEqual([surabaya.monitoring, surabaya.deviceCount], ["no_device", 0]);
  const fleet = await t.client.call("get_fleet_status");
  assert.deepEqual(fleet.byLiveness, [
    { liveness: "live", deviceCount: 1, booths: ["Bandung Braga"] },
    { liveness: "idle", deviceCount: 1, booths: ["Jakarta Mall Kiosk"] },
    { liveness: "offline", deviceCount: 1, booths: ["Jakarta Mall Kiosk"] },
    { liveness: "closed", deviceCount: 1, booths: ["Bali Wedding Pop-up"] },
  ]);
  assert.doesNotMatch(JSON.stringify(fleet), /isOnline|null/);

  const outages = [
    () => t.studio.faults.monitoringDown = true,
    () =>
      t.studio.faults.drift = (body) =>
        JSON.parse(JSON.stringify(body).replaceAll('"projectId"', '"boothId"')),
  ];
  for (const outage of outages) {
    t.studio.clearFaults();
    outage();
    const down = await read("Bali");
    assert.deepEqual([down.monitoring, down.deviceCount, down.project.title], [
      "unavailable",
      undefined,
      bali.project.title,
    ]);
    const blind = await t.client.call("get_fleet_status");
    assert.deepEqual([blind.monitoring, blind.booths.length], ["unavailable", fleet.booths.length]);
    assert.ok(blind.booths.every((booth: { monitoring: string }) => booth.monitoring === "unavailable"));
  }
});

Deno.test("null, missing, retyped and extra fields cost only themselves", async () => {
  await using t = await signedIn();
  const client = await t.world.connect({ bearer: t.token, kind: "sdk1" });
  const projectId = t.studio.booth("Bandung")._id;
  t.studio.faults.nullDeviceFields = true;
  for (const drift of ["retyped", "null", "missing", "extra"] as const) {
    t.studio.faults.drift = drift;
    const results = [
      await client.call("get_project", { projectId }),
      await client.call("get_revenue_summary"),
      await client.call("get_fleet_status"),
      await client.call("list_projects"),
      await client.call("get_gallery_stats"),
    ];
    assert.equal(results[0].project.title, "Bandung Braga");
    assert.equal(results[1].totals[0].currency, "IDR");
    assert.equal("revenue" in results[1].totals[0], drift === "extra");
    assert.doesNotMatch(JSON.stringify(results), /null|internalNote|numberDecimal/);
    assert.equal((await client.call("get_sessions")).returned, 20);
    assert.equal((await client.call("get_wallet_transactions")).returned, 10);
  }
});

Deno.test("a read that meets a gateway, a broken reply or a stall fails as retryable", async () => {
  await using t = await signedIn();
  const faults = [
    { kind: "gateway", status: 502 },
    { kind: "lose-reply" },
    { kind: "reply", status: 429 },
    { kind: "reply", status: 200, body: "<html>" },
  ] as const;
  for (const fault of faults) {
    t.studio.network.inject("GET /api/credits", fault);
    const { meta, message } = await t.client.fail("get_credits");
    assert.equal(meta.retryable, true);
    assert.doesNotMatch(message, /<|127\.0/);
  }
  const hold = t.studio.network.hold("GET /api/credits");
  const stalled = t.client.fail("get_credits");
  await hold.reached;
  t.world.clock.advance(15_000);
  assert.match((await stalled).message, /did not answer within 15 s/);
});

Deno.test("the requests of one call share its 45 s", async () => {
  await using t = await signedIn();
  const [first, second] = [1, 2].map(() => t.studio.network.hold("GET /api/wallet-transactions"));
  const failure = t.client.fail("get_wallet_transactions", { page: 2 });
  await first?.reached;
  t.world.clock.skip(44_000);
  first?.release();
  await Promise.race([second?.reached, failure]);
  t.world.clock.advance(15_000);
  assert.match((await failure).message, /did not answer within 2 s/);
});

Deno.test("another account's booth is not found", async () => {
  await using t = await signedIn();
  const projectId = t.studio.booth("Bandung", t.studio.addAccount())._id;
  assert.equal((await t.client.fail("get_project", { projectId })).code, "resource_not_found");
});

Deno.test("the catalogue gives ids for frames, filters and effects", async () => {
  await using t = await signedIn();
  const { frames, filters, effects } = t.studio.catalog;
  const list = async (what: string) => (await t.client.call("list_catalog", { what })).items;
  const named = ({ _id, name }: { _id: string; name: string }) => ({ id: _id, name });
  const own = t.studio.account.frames.map((frame) => ({ ...named(frame), own: true }));
  assert.deepEqual(await list("frames"), [...own, ...frames.map(named)]);
  assert.deepEqual(await list("filters"), filters.map(named));
  assert.deepEqual(await list("effects"), effects.map(({ id, title }) => ({ id, name: title })));
});
