import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Secrets } from "../../common/secrets.ts";

Deno.test("what is sealed opens whole, and only unchanged, for its own purpose and secret", async () => {
  const secrets = new Secrets("one");
  const refused = (opening) => assert.rejects(opening, { code: "secret_changed" });
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: "grapheme" }), fc.nat(), async (text, number) => {
      const sealed = await secrets.seal("key", text);
      const at = number % sealed.length;
      assert.equal(await secrets.open("key", sealed), text);
      await refused(secrets.open("key", sealed.with(at, sealed[at] ^ 1)));
      await refused(secrets.open("key", sealed.slice(0, at)));
      await refused(secrets.open("mail", sealed));
      await refused(new Secrets("two").open("key", sealed));
    }),
    { seed: 1 },
  );
});
