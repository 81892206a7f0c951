/**
 * A call that is sent again across the upgrade must not be paid twice. Release 0.1 knew a call by other things than
 * this one does, and its fingerprints are copied as they are, so for a day each call is also looked up in its way.
 */
import { Buffer } from "node:buffer";
import { hash } from "node:crypto";
import { z } from "zod";
import { VISION_LIMITS } from "../../clients/ark/references.ts";
import { planImages } from "../../clients/ark/request.ts";
import { DAY } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { isRecord, parseJson } from "../../common/json.ts";
import { MIGRATION_KEY } from "../../store/format.ts";
import type { ToolContext } from "../context.ts";
import { earlierJob, type Started } from "../jobs/calls.ts";
import type { Planned } from "../jobs/engine.ts";
import type { JobKind } from "../jobs/kind.ts";
import { openImage } from "../library/bitmaps.ts";
import { readFile } from "../library/files.ts";
import type { ResolvedImage } from "../library/image_input.ts";
import { mainFile } from "../library/parts.ts";
import { getAsset } from "../library/records.ts";
import { hasLiveLinks } from "../library/retention.ts";
import { givenBytes } from "../library/resolver.ts";
import type { ImageArguments } from "../seedream/arguments.ts";
import { currentPlatform } from "../seedream/ark.ts";
import type { ImageInput } from "../seedream/image_plan.ts";

/** The places in PixelLab's arguments where it took a path for base64, and the arguments that hold some as JSON. */
const TAKES_BASE64 = /(?:^|[._])base64$|\.mask_image$|^direction_images\./;
const JSON_ARGUMENTS = ["background_image", "inpainting"];

/** What it knew a call by, or `undefined` for a call that it could not have taken. */
export type ReleasedIdentity = () => unknown;

/** The job that release 0.1 made for this very call. */
export async function releasedJobOf<Data>(
  context: ToolContext,
  kind: JobKind<Data>,
  owner: string,
  identify: ReleasedIdentity,
): Promise<Started<Data> | undefined> {
  const { db, clock } = context.app;
  const migration = await db.cached.get(MIGRATION_KEY, z.object({ changedAt: z.number().optional() }));
  if (!migration || clock.now() - (migration.changedAt ?? Infinity) > DAY) return undefined;
  try {
    const identity = await identify();
    return identity === undefined ? undefined : await earlierJob(context, kind, { owner, identity });
  } catch (error) {
    // An image that cannot be read as it read them was in no call of its.
    if (error instanceof Failure && ["invalid_arguments", "local_only"].includes(error.code)) {
      return undefined;
    }
    throw error;
  }
}

/** An image as it was sent: a link, or the bytes as given. An earlier image went as Ark's link if `takesLinks`. */
async function asSent(
  context: ToolContext,
  given: string,
  image: ResolvedImage | undefined,
  takesLinks: boolean,
): Promise<string | Uint8Array> {
  const { app } = context;
  const asset = image?.parent ? await getAsset(app.db, image.parent) : undefined;
  const file = asset?.kind === "image" && mainFile(asset);
  if (!asset || !file) {
    return image && "url" in image ? image.url : await givenBytes(context, "Image", given.trim());
  }
  const link = takesLinks && hasLiveLinks(file, app.clock.now()) && file.urls?.[0];
  return link || await readFile(app, asset, file);
}

function fingerprintOf(image: string | Uint8Array): string {
  return typeof image === "string" ? image : hash("sha256", image);
}

export async function drawingIdentity(
  context: ToolContext,
  args: ImageArguments,
  { input: { settings: { references, ...drawing } }, images, creates }: Planned<ImageInput>,
): Promise<unknown> {
  const { app } = context;
  if (args.name || args.prompts || args.region || args.files?.length) return undefined;
  // It did not keep the shape of an image that it edited.
  const { size } = planImages(
    { ...drawing, size: args.size, aspectRatio: args.aspect_ratio, referenceCount: references.length },
    await currentPlatform(app),
  );
  const fingerprints = await Array.fromAsync(
    args.images,
    async (given, at) => fingerprintOf(await asSent(context, given, images?.[at], true)),
  );
  return [{ ...drawing, size }, creates?.[0]?.saveTo?.folder, fingerprints];
}

export async function descriptionIdentity(
  context: ToolContext,
  { image: given, question }: { image?: string; question: string },
  { images }: Planned<unknown>,
): Promise<unknown> {
  if (!given) return undefined;
  const image = await asSent(context, given, images?.[0], false);
  if (typeof image === "string" || image.length <= VISION_LIMITS.maxBytes) {
    return [question, fingerprintOf(image)];
  }
  // It scaled a larger one down in just this way, and could not take one that `sharp` cannot read.
  const smaller = await (await openImage(image)).autoOrient()
    .resize(3072, 3072, { fit: "inside", withoutEnlargement: true })
    .flatten({ background: "white" }).jpeg({ quality: 85 }).toBuffer().catch(() => undefined);
  return smaller && [question, fingerprintOf(smaller)];
}

function isPath(text: string): boolean {
  if (/^[a-z]{2,}:/i.test(text)) return /^file:/i.test(text);
  return /[.~\\]/.test(text) || (text.startsWith("/") && !text.startsWith("/9j/"));
}

/** PixelLab's arguments, with each path replaced by its file's base64. */
export async function withFileContents(context: ToolContext, value: unknown, place = ""): Promise<unknown> {
  const inside = (item: unknown, name: string | number): Promise<unknown> =>
    withFileContents(context, item, place ? `${place}.${name}` : String(name));
  if (Array.isArray(value)) return await Array.fromAsync(value, inside);
  if (isRecord(value)) {
    const entries = Object.entries(value);
    return Object.fromEntries(
      await Array.fromAsync(entries, async ([name, item]) => [name, await inside(item, name)]),
    );
  }
  if (typeof value !== "string") return value;
  if (JSON_ARGUMENTS.includes(place)) {
    const parsed = parseJson(value);
    const filled = JSON.stringify(await withFileContents(context, parsed, place));
    return filled === JSON.stringify(parsed) ? value : filled;
  }
  if (!TAKES_BASE64.test(place) || !isPath(value.trim())) return value;
  return Buffer.from(await givenBytes(context, place, value.trim())).toString("base64");
}
