/** The bucket: renders pictures on demand and serves them from signed links. */
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { crc32 } from "node:zlib";
import { landscape, type Picture } from "./landscape.ts";

const LINK_SECONDS = 86_400;
const CACHE_ENTRIES = 128;
const DRAWN_PIXELS = 1_000_000;

/** Shared by every simulator in the process. */
const rendered = new Map<string, Promise<Buffer>>();

async function encode(picture: Picture): Promise<Buffer> {
  const { default: sharp } = await import("sharp");
  const { width, height, transparent, format } = picture;
  // Drawing small and enlarging is cheaper than drawing at full size.
  const svg = landscape(picture, Math.min(1, Math.sqrt(DRAWN_PIXELS / (width * height))));
  const drawn = sharp(Buffer.from(svg));
  const { data, info } = await (transparent ? drawn : drawn.removeAlpha()).raw()
    .toBuffer({ resolveWithObject: true });
  const image = sharp(data, { raw: { width: info.width, height: info.height, channels: info.channels } })
    .resize(width, height, { fit: "fill", kernel: "linear" });
  const encoded = format === "png"
    ? image.png({ compressionLevel: 2 })
    : image.jpeg({ quality: 85, optimiseCoding: false });
  return await encoded.toBuffer();
}

export function render(picture: Picture): Promise<Buffer> {
  const key = JSON.stringify(picture);
  const bytes = rendered.get(key) ?? encode(picture);
  rendered.set(key, bytes);
  const [oldest] = rendered.keys();
  if (oldest && rendered.size > CACHE_ENTRIES) rendered.delete(oldest);
  return bytes;
}

/** The picture with its name in a comment, so that no two files are equal though scenes repeat. */
export async function fileBytes(picture: Picture, name: string): Promise<Buffer<ArrayBuffer>> {
  const bytes = await render(picture);
  if (picture.format === "jpeg") {
    const comment = Buffer.from([0xff, 0xfe, 0, name.length + 2, ...Buffer.from(name)]);
    return Buffer.concat([bytes.subarray(0, 2), comment, bytes.subarray(2)]);
  }
  const chunk = Buffer.from(`....tEXtComment\0${name}....`);
  chunk.writeUInt32BE(chunk.length - 12);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return Buffer.concat([bytes.subarray(0, -12), chunk, bytes.subarray(-12)]);
}

interface StoredFile {
  picture: Picture;
  query: string;
  expires: number;
}

export function bucketError(status: number, code: string): Response {
  return Response.json({ Code: code, Message: "The object cannot be served." }, { status });
}

export class Bucket {
  #files = new Map<string, StoredFile>();

  constructor(private now: () => number, private location: string) {}

  /** Returns the path and query of a new link. */
  put(name: string, picture: Picture): string {
    const date = new Date(this.now()).toISOString().replace(/[-:]|\.\d+/g, "");
    const query = new URLSearchParams({
      "X-Tos-Algorithm": "TOS4-HMAC-SHA256",
      "X-Tos-Credential": `simulated/${date.slice(0, 8)}/${this.location}/tos/request`,
      "X-Tos-Date": date,
      "X-Tos-Expires": String(LINK_SECONDS),
      "X-Tos-Signature": randomBytes(32).toString("hex"),
      "X-Tos-SignedHeaders": "host",
    }).toString();
    const path = `/tos/${name}.${picture.format}`;
    this.#files.set(path, { picture, query, expires: this.now() + LINK_SECONDS * 1000 });
    return `${path}?${query}`;
  }

  /** The file behind a link, unless the link was altered or has expired. */
  async read(url: URL): Promise<{ bytes: Buffer<ArrayBuffer>; type: string } | undefined> {
    const file = this.#files.get(url.pathname);
    if (!file || file.query !== url.searchParams.toString() || this.now() >= file.expires) return undefined;
    return { bytes: await fileBytes(file.picture, url.pathname), type: `image/${file.picture.format}` };
  }
}
