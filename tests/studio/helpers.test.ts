import assert from "node:assert/strict";
import * as fc from "fast-check";
import { ROUTES } from "../../clients/studio/routes.ts";
import { StudioUrls } from "../../clients/studio/urls.ts";
import { starterFrames } from "../../core/studio/attachments.ts";
import { excerpt } from "../../core/studio/docs_search.ts";

Deno.test("the client can write to eight POST routes and one PATCH besides sign-in, and to nothing else", () => {
  const routes = Object.values(ROUTES).map(({ method, path }) => `${method} ${path}`);
  assert.deepEqual(routes.filter((route) => !/^GET |\/api\/auth\//.test(route)).sort(), [
    "PATCH /api/onboarding/draft",
    "POST /api/ai/frames/from-generation",
    "POST /api/ai/frames/start",
    "POST /api/ai/threads/:id/messages",
    "POST /api/filters",
    "POST /api/onboarding/draft-frames",
    "POST /api/onboarding/generate",
    "POST /api/projects",
    "POST /api/projects/onboarding",
  ]);
  assert.deepEqual(routes.filter((route) => /admin|withdraw|payout/.test(route)), []);
});

Deno.test("only https links are shown, and loopback ones only when Studio itself is on loopback", () => {
  const live = new StudioUrls("https://dreamboothstudio.com");
  const demo = new StudioUrls("http://127.0.0.1:9000");
  assert.equal(live.viewable("https://cdn.dreambooth.app/a b.png"), "https://cdn.dreambooth.app/a%20b.png");
  assert.equal(demo.viewable("http://127.0.0.1:9000/a.png"), "http://127.0.0.1:9000/a.png");
  assert.equal(live.viewable("http://127.0.0.1:9000/a.png"), undefined);
  for (
    const address of ["http://example.com/a.png", "javascript:alert(1)", "data:image/png,x", "/a.png", ""]
  ) {
    assert.equal(demo.viewable(address), undefined, address);
  }
  assert.equal(live.project("../x?y"), "https://dreamboothstudio.com/dashboard/projects/..%2Fx%3Fy/editor");
});

Deno.test("starter frames are the three that best match the theme, ties in catalogue order", () => {
  const names = ["Plain", "Blue Sky", "Neon", "Retro Blue", "Cool Mint"];
  const pool = names.map((name) => ({ id: name, name }));
  const theme = { frameTags: ["Retro-blue", "a"], filterMood: "cool" };
  assert.deepEqual(starterFrames(pool, theme), ["Retro Blue", "Blue Sky", "Cool Mint"]);
  assert.deepEqual(starterFrames(pool, {}), ["Plain", "Blue Sky", "Neon"]);
});

Deno.test("an excerpt is short and holds the match wherever it is on the page", async () => {
  await fc.assert(
    fc.property(fc.nat(400), fc.nat(400), (before, after) => {
      const cut = excerpt(`${"lorem ".repeat(before)}Ribbon${" ipsum".repeat(after)}`, ["ribbon"]);
      assert.match(cut, /^…?(lorem )*Ribbon( ipsum)*…?$/);
      assert.ok(cut.length <= 502);
    }),
    { seed: 3 },
  );
});
