/** What the scripted model does: it gets Studio connected, uses all three services, and looks at what it made. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import sharp from "sharp";
import type { World } from "../harness/world.ts";
import type { Seen } from "./dialects.ts";
import type { Script } from "./model.ts";
import { followSignIn } from "./person.ts";

/** Assistants wrap a result in words of their own, so a field is looked for and not parsed. */
function field({ text }: Seen, name: string): string {
  const value = new RegExp(`"${name}": ?"?([^",}]+)`).exec(text)?.[1];
  assert.ok(value, `The model saw no ${name} in: ${text.slice(0, 500)}`);
  return value;
}

/** Returns whether the picture beside a structured result reached the model too. */
export async function* conversation(world: World, accessKey: string): Script<boolean> {
  const refusal = yield ["get_credits", {}];
  assert.match(refusal.text, /needs a Dreambooth Studio account.*(Ask the user to open|connect_account)/s);
  const link = field(yield ["connect_account", { access: "write" }], "authUrl");
  assert.match(await followSignIn(link, { access_key: accessKey, studio: "write" }), /is connected to/);
  assert.equal(field(yield ["get_credits", {}], "credits"), String(world.studio.account.credits.credits));
  const report = yield ["export_report", { report: "wallet" }];
  assert.equal(field(report, "rows"), String(world.studio.account.wallet.length));

  const sprite = yield ["create_character", { description: "A knight", wait_seconds: 40 }];
  assert.equal(field(sprite, "status"), "completed");
  const image = yield ["generate_images", { prompt: "A harbour at dawn", wait_seconds: 40 }];
  assert.equal(field(image, "state"), "done");

  const { pictures: [sheet] } = yield ["view_asset", { ids: [field(sprite, "id"), field(image, "id")] }];
  assert.ok(sheet, "The model received no picture");
  const { entropy } = await sharp(Buffer.from(sheet, "base64")).stats();
  assert.ok(entropy > 1, "The picture is blank");
  return image.pictures.length > 0;
}
