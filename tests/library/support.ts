import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import sharp from "sharp";
import type { Network } from "../../clients/public_fetch.ts";
import { publicNetwork } from "../../core/library/resolver.ts";
import type { Args, TestClient } from "../../dev/harness/client.ts";
import type { World } from "../../dev/harness/world.ts";

export const HEIC = Deno.readFileSync(new URL("red_and_blue.heic", import.meta.url));
/** Never connected to: only a stand-in network is ever told of it. */
export const PUBLIC_ADDRESS = "93.184.216.34";

/** Red on the left and blue on the right. */
export function halves(width = 64, height = 48) {
  const right = { right: width / 2, background: "blue" };
  return sharp({ create: { width: width / 2, height, channels: 3, background: "red" } }).extend(right);
}

/** As a phone held upright stores it: on its side, with where it was taken. */
export function phonePhoto(width = 640, height = 480) {
  const exif = {
    IFD0: { Make: "SecretCam" },
    IFD3: { GPSLatitudeRef: "N", GPSLatitude: "51/1 30/1 3230/100" },
  };
  return halves(width, height).withExif(exif).withMetadata({ orientation: 6 }).jpeg().toBuffer();
}

/** The strongest channel at a point, given in fractions of the sides. */
export async function colourAt(bytes: Uint8Array, x: number, y: number) {
  const { data, info } = await sharp(bytes).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const start = (Math.floor(y * info.height) * info.width + Math.floor(x * info.width)) * 3;
  const pixel = [...data.subarray(start, start + 3)];
  return ["red", "green", "blue"][pixel.indexOf(Math.max(...pixel))];
}

export async function coloursIn(bytes: Uint8Array) {
  const data = await sharp(bytes).ensureAlpha().raw().toBuffer();
  return new Set(new Uint32Array(new Uint8Array(data).buffer));
}

/** What `view_asset` says and shows. */
export async function view(client: TestClient, args: Args) {
  const { isError, structuredContent, content: [text, image] } = await client.raw("view_asset", args);
  assert.ok(!isError, text.text);
  assert.equal(structuredContent, undefined);
  return { facts: JSON.parse(text.text), sheet: image && Buffer.from(image.data, "base64") };
}

/** Makes the first server's look-ups and downloads of callers' links end here. */
export async function serveLinks(world: World, files: Record<string, Uint8Array>) {
  const network: Network = {
    resolve: () => Promise.resolve([PUBLIC_ADDRESS]),
    get({ href }) {
      const file = files[href];
      return Promise.resolve({ status: file ? 200 : 404, headers: {}, body: file ? [file] : [] });
    },
  };
  Object.assign(await publicNetwork(world.server.app), network);
}

export async function put(url: string, body: Uint8Array | string, headers = {}) {
  const response = await fetch(url, { method: "PUT", body: Buffer.from(body), headers });
  return { status: response.status, text: await response.text() };
}

export async function idsFound(client: TestClient, args: Args = {}): Promise<string[]> {
  const { assets, next_cursor: cursor } = await client.call("list_assets", args);
  return [...assets.map(({ id }: Args) => id), ...cursor ? await idsFound(client, { ...args, cursor }) : []];
}
