import assert from "node:assert/strict";
import { z } from "zod";
import { readSettings } from "../../common/settings.ts";
import { Catalogue } from "../../server/catalogue/catalogue.ts";
import { loadTools } from "../../server/catalogue/load.ts";
import { assetResult, packResult } from "../../widgets/cards/assets/schema.ts";
import { connection, invitation } from "../../widgets/cards/connect-account/schema.ts";
import { imageHistory, imageJob } from "../../widgets/cards/gallery/schema.ts";
import { work } from "../../widgets/cards/generation/schema.ts";
import { revenueSummary } from "../../widgets/cards/revenue/schema.ts";
import { selection, sprite } from "../../widgets/cards/sprite/schema.ts";
import { boothCopy } from "../../widgets/cards/write-result/schema.ts";
import { samples } from "../../widgets/preview/samples/all.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { startWorld } from "../../dev/harness/world.ts";

/** These come in `_meta.card`, which has no published schema. The tests on the real server cover them. */
const FROM_META =
  /^\.(tiles|assetIds|kept|groups|redrawn|candidates\[\]\.url|failed\[\]\.jobId|unknown\[\]\.(jobId|reason))\b/;

/** For each card: the schemas that it parses with, and the tools that it calls by itself. */
const CARDS = {
  "connect-account": { reads: [invitation, connection], calls: ["connection_status"] },
  "write-result": { reads: [boothCopy], calls: [] },
  generation: { reads: [work, imageJob.omit({ dry_run: true })], calls: ["check_generation"] },
  revenue: { reads: [revenueSummary], calls: [] },
  sprite: {
    reads: [sprite, selection],
    calls: ["check_generation", "get_character", "get_object", "select_object_frames"],
  },
  gallery: { reads: [imageJob, imageHistory], calls: ["check_generation", "view_asset"] },
  assets: { reads: [assetResult, packResult], calls: ["check_generation", "view_asset"] },
};

/** Every field of a JSON schema, as `.path.to[].field: type`. */
function fieldsOf(schema: Loose, path = ""): string[] {
  if (schema.items) return fieldsOf(schema.items, `${path}[]`);
  const children = Object.entries(schema.properties ?? {}).flatMap(([key, child]) =>
    fieldsOf(child, `${path}.${key}`)
  );
  return [`${path}: ${schema.type === "integer" ? "number" : schema.type}`, ...children];
}

Deno.test("cards agree with the tools' schemas", async (t) => {
  await using world = await startWorld();
  const client = await world.connect();
  const tools = await client.tools();
  const catalogue = new Catalogue(await loadTools(), readSettings({}));
  const resultOf = (name: string): Loose => catalogue.whole.find(name)?.reference.output;
  const carries = (tool: Loose, card: string) => tool._meta?.ui?.resourceUri === `ui://widget/${card}.html`;

  for (const [card, { reads, calls }] of Object.entries(CARDS)) {
    await t.step(
      `${card} reads only fields that its tools return, and calls only tools open to cards`,
      () => {
        const called = tools.filter(({ name }) => calls.some((call) => call === name));
        assert.equal(called.filter(({ _meta }) => _meta["openai/widgetAccessible"]).length, calls.length);
        const sources = [...called, ...tools.filter((tool) => carries(tool, card))];
        const returned = new Set(sources.flatMap(({ name }) => fieldsOf(resultOf(name) ?? {})));
        const read = reads.flatMap((schema) => fieldsOf(z.toJSONSchema(schema, { io: "input" })));
        assert.deepEqual(read.filter((field) => !returned.has(field) && !FROM_META.test(field)), []);
      },
    );
  }

  await t.step("a card may load images only from where its own come, and connect to nothing", async () => {
    const { resources } = await client.sdk.listResources();
    const hosts = { studio: world.studio, pixellab: world.pixellab, ark: world.ark, own: world.server };
    const allowed: Record<string, string[]> = {
      generation: ["studio", "pixellab", "ark", "own"],
      sprite: ["pixellab", "own"],
      gallery: ["ark", "own"],
      assets: ["pixellab", "ark", "own"],
    };
    for (const card of Object.keys(CARDS)) {
      const { _meta } = resources.find(({ uri }: Loose) => uri === `ui://widget/${card}.html`);
      const { connectDomains, resourceDomains } = _meta.ui.csp;
      const named = Object.entries(hosts).filter(([, { url }]) =>
        resourceDomains.includes(new URL(url).origin)
      );
      assert.deepEqual(named.map(([name]) => name), allowed[card] ?? []);
      assert.equal(resourceDomains.length > 0, card in allowed);
      assert.deepEqual(connectDomains, []);
      assert.deepEqual(_meta["openai/widgetCSP"], {
        connect_domains: [],
        resource_domains: resourceDomains,
        redirect_domains: [new URL(world.server.url).origin, world.studio.url, "https://dreambooth.app"],
      });
    }
  });

  await t.step(
    "a public server names its domain to ChatGPT, and none that another host would refuse",
    async () => {
      const server = await world.start({ PUBLIC_HOST: "atelier.example" });
      const { sdk } = await world.connect({ server });
      const { contents: [{ _meta }] } = await sdk.readResource({ uri: "ui://widget/gallery.html" });
      assert.deepEqual([_meta["openai/widgetDomain"], _meta.ui.domain], [
        "https://atelier.example",
        undefined,
      ]);
    },
  );

  await t.step("the preview's samples are results that the tools could give", () => {
    const misfits = samples("https://example.com").flatMap(({ card, name, tool: toolName, data }) => {
      const tool = tools.find(({ name }) => name === toolName);
      assert.ok(carries(tool, card), `${toolName} does not carry ${card}`);
      const { error } = z.fromJSONSchema(resultOf(toolName)).optional().safeParse(data);
      return error ? `${card}, ${name}: ${z.prettifyError(error)}` : [];
    });
    assert.deepEqual(misfits, []);
  });
});
