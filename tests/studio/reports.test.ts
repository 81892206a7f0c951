import assert from "node:assert/strict";
import { basename } from "node:path";
import { DAY, utcDay } from "../../common/clock.ts";
import type { Args, TestClient } from "../../dev/harness/client.ts";
import { signedIn, storedText } from "./support.ts";

/** Cells by heading. The tests that use it put no comma in a cell. */
function parse(csv: string) {
  const [headings = [], ...lines] = csv.trim().split("\r\n").map((line) => line.split(","));
  return lines.map((cells) => Object.fromEntries(headings.map((heading, at) => [heading, cells[at]])));
}

async function download(client: TestClient, args: Args) {
  const result = await client.call("export_report", args);
  const csv = await (await fetch(result.downloadUrl)).text();
  return { result, csv, rows: parse(csv) };
}

Deno.test("every session is in the file with its booth's name, behind a link that any instance serves", async () => {
  await using t = await signedIn();
  const { sessions, projects } = t.studio.account;
  const { result, csv, rows } = await download(t.client, { report: "sessions" });
  assert.ok(sessions.length > 400);
  assert.deepEqual(
    rows.map((row) => [row._id?.replace("'", ""), row.boothName, row["createdAt (UTC)"], row.amount]),
    sessions.map(({ _id, projectId, createdAt, amount }) => [
      _id,
      projects.find((booth) => booth._id === projectId)?.title,
      `${createdAt.slice(0, 10)} ${createdAt.slice(11, 19)}`,
      String(amount),
    ]),
  );
  assert.doesNotMatch(csv, /guest|\+62/i);
  assert.equal(result.rows, sessions.length);
  assert.deepEqual(result.leftOut, ["customerName", "customerEmail", "customerPhone"]);
  assert.ok(JSON.stringify(result).length < 500);
  assert.ok(!(result.downloadUrl + await storedText(t.world)).includes(t.token));

  t.studio.expireTokens();
  const elsewhere = result.downloadUrl.replace(t.world.server.url, (await t.world.start()).url);
  const response = await fetch(elsewhere);
  assert.equal(response.headers.get("content-disposition"), 'attachment; filename="sessions.csv"');
  assert.deepEqual(await response.bytes(), new TextEncoder().encode(`\ufeff${csv}`));
  assert.equal((await fetch(elsewhere.replace("sessions.csv", "other.csv"), { method: "HEAD" })).status, 403);
  t.world.clock.skip(DAY + 1000);
  assert.equal((await fetch(elsewhere, { method: "HEAD" })).status, 410);
});

Deno.test("over stdio a report is a file, which a changed report never overwrites", async () => {
  await using t = await signedIn();
  const local = await t.world.local();
  await (await fetch((await local.call("connect_account", { access: "write" })).authUrl)).text();
  const [from, to] = [utcDay(t.world.clock.now() - 30 * DAY), utcDay(t.world.clock.now() - DAY)];
  const projectId = t.studio.booth("Bandung")._id;
  const args = { report: "sessions", from, to, projectIds: [projectId] };
  const { path, downloadUrl } = await local.call("export_report", args);
  assert.deepEqual([basename(path), downloadUrl], [`sessions-from-${from}-to-${to}.csv`, undefined]);
  const wanted = t.studio.account.sessions.filter((row) =>
    row.projectId === projectId && row.createdAt >= from && row.createdAt.slice(0, 10) <= to
  );
  assert.equal(parse(await Deno.readTextFile(path)).length, wanted.length);
  t.studio.booth("Bandung").title = "Renamed";
  assert.equal((await local.call("export_report", args)).path, path.replace(".csv", "-2.csv"));
});

Deno.test("cells are what Excel reads unchanged, and none is a formula", async () => {
  await using t = await signedIn();
  const booth = Object.assign(t.studio.booth("Bali"), { title: '=HYPERLINK("x"), Café' });
  const row = {
    _id: "123456789012345678901e23",
    projectId: { _id: booth._id },
    orderId: "0042",
    packageName: "August 17",
    amount: { $numberDecimal: "-35000.50" },
    description: "+Refund to guest@guest.example",
    settled: false,
    createdAt: "2026-08-17T07:00:00+07:00",
    fees: [{ amount: -5 }],
  };
  t.studio.faults.drift = (body, path) => path.includes("wallet") ? { transactions: [row] } : body;
  assert.equal(
    (await download(t.client, { report: "wallet" })).csv,
    "boothName,_id,projectId._id,orderId,packageName,amount,description,settled,createdAt (UTC),fees.1.amount\r\n" +
      `"'=HYPERLINK(""x""), Café",'123456789012345678901e23,${booth._id},'0042,'August 17,-35000.5,'+Refund to [hidden],` +
      "FALSE,2026-08-17 00:00:00,-5\r\n",
  );
});

Deno.test("a revenue report is Studio's own days and currencies, and takes no booth", async () => {
  await using t = await signedIn();
  const projectIds = t.studio.mixCurrencies()._id;
  const { buckets } = await t.client.call("get_revenue_summary", { groupBy: "day" });
  const asText = (bucket: object) =>
    Object.fromEntries(Object.entries(bucket).map(([k, v]) => [k, String(v)]));
  assert.deepEqual((await download(t.client, { report: "revenue" })).rows, buckets.map(asText));
  const empty = await download(t.client, { report: "revenue", to: "2001-01-01" });
  assert.deepEqual([empty.result.rows, empty.csv], [0, "period,currency,revenue\r\n"]);
  for (const report of ["revenue", "wallet"]) {
    assert.match((await t.client.fail("export_report", { report, projectIds })).message, /per booth/);
  }
  const wrong = await t.client.fail("export_report", { report: "sessions", projectIds: "a".repeat(24) });
  assert.match(wrong.message, /has no booth a{24}/);
});

Deno.test("no row is lost or doubled when rows come and go meanwhile, or Studio gives no count", async () => {
  await using t = await signedIn();
  const { wallet } = t.studio.account;
  const ids = () => wallet.map(({ _id }) => _id);
  const exported = async () =>
    (await download(t.client, { report: "wallet" })).rows.map((row) => row._id?.replace("'", ""));
  const beforePageTwo = (action: () => unknown) => t.studio.before(({ query }) => query.page === "2", action);
  wallet.length = 100;
  const before = ids();
  beforePageTwo(() => wallet.unshift(...wallet.slice(0, 1).map((row) => ({ ...row, _id: "f".repeat(24) }))));
  assert.deepEqual(await exported(), before);
  beforePageTwo(() => wallet.shift());
  assert.deepEqual(await exported(), ids());
  t.studio.faults.drift = ({ transactions }) => ({ transactions });
  assert.deepEqual(await exported(), ids());
});

Deno.test("a report that cannot be whole is refused", async () => {
  await using t = await signedIn();
  const code = async () => (await t.client.fail("export_report", { report: "wallet" })).code;
  t.studio.faults.ignorePage = true;
  assert.equal(await code(), "page_unavailable");
  t.studio.faults.drift = ({ transactions }) => ({ transactions });
  assert.equal(await code(), "page_unavailable");
  t.studio.clearFaults();
  t.studio.faults.drift = (body) => ({ ...body, total: 1000 });
  assert.equal(await code(), "page_unavailable");
  t.studio.faults.drift = (body) => ({ ...body, total: 50_001 });
  assert.equal(await code(), "export_too_large");
  t.studio.faults.drift = ({ pagination }) => ({ pagination });
  assert.equal(await code(), "upstream_error");
  t.studio.clearFaults();
  t.studio.before("GET /api/wallet-transactions", () => t.world.clock.skip(41_000));
  assert.equal(await code(), "export_too_large");
});
