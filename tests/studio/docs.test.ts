import assert from "node:assert/strict";
import { HOUR, MINUTE } from "../../common/clock.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";

const INDEX = "GET /docs-search-index";

Deno.test("search needs no account, forgives typos, and gives the text around the match with a full link", async () => {
  await using world = await startWorld();
  const client = await world.connect({ bearer: world.studio.issueToken() });
  for (const query of ["paper jam", "How do I fix a PAPER JAM?", "pritner papr jam"]) {
    const [best] = (await (await world.connect()).call("search_docs", { query })).results;
    assert.deepEqual(
      [best.title, best.href],
      ["Printers", `${world.studio.url}/en/docs/hardware/printers`],
      query,
    );
    assert.match(best.excerpt, /paper jam/i, query);
  }
  const indonesian = await client.call("search_docs", { query: "printer", locale: "id", limit: 1 });
  assert.deepEqual([indonesian.resultCount, indonesian.results[0].href], [
    1,
    `${world.studio.url}/id/docs/hardware/printers`,
  ]);
  assert.deepEqual((await client.call("search_docs", { query: "zzzzqqqq" })).results, []);
  assert.deepEqual(world.studio.network.seen(INDEX).map(({ headers }) => headers.authorization), [
    undefined,
    undefined,
  ]);
});

Deno.test("pages on Dreambooth's own plans are linked but never quoted", async () => {
  await using world = await startWorld();
  const client = await world.connect();
  const { results } = await client.call("search_docs", { query: "Rp", limit: 10 });
  assert.equal(results.length, 6);
  for (const { excerpt } of results) assert.match(excerpt, /^This page covers Dreambooth's own plans/);
});

Deno.test("the index follows Studio's deploys, and its last good copy serves through an outage", async () => {
  await using world = await startWorld();
  const client = await world.connect();
  const count = async (query: string) => (await client.call("search_docs", { query })).resultCount;
  world.studio.network.inject(INDEX, { kind: "reply", status: 502 });
  assert.equal((await client.fail("search_docs", { query: "printer" })).meta.retryable, true);
  assert.equal(await count("hologram"), 0);
  world.studio.docs.en.push({ slug: ["new"], title: "Holograms", href: "/docs/new" });
  world.studio.network.inject(INDEX, { kind: "reply", status: 200, body: '{"pages":[]}' });
  world.clock.skip(HOUR);
  assert.ok(await count("printer"));
  await eventually(async () => {
    assert.ok(await count("printer"));
    world.clock.skip(MINUTE);
    return await count("hologram") === 1;
  });
  assert.equal(world.studio.network.seen(INDEX).length, 4);
});
