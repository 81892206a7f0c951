/** The image arguments of one call. */
import type { Pictures } from "../../../clients/pixellab/requests.ts";
import { Failure, invalidArgument } from "../../../common/errors.ts";
import { longerOf, type Size, sizeText } from "../../../common/geometry.ts";
import type { Planning } from "../../jobs/operation.ts";
import type { ImageFit, LoadedImage, ResolvedImage } from "../../library/image_input.ts";
import { pixelLabPool } from "../upstream.ts";

/** A sprite's size is the size of what is made from it, so one that is too large is refused. */
export function spriteFit(maxSide = 256): ImageFit {
  return { formats: ["png"], maxSide, pixelArt: true };
}

const ACCOUNT_REFERENCE = /^(?:upload|job|gallery):\S{1,200}$/i;

export class ImageArguments {
  readonly images: Record<string, ResolvedImage> = {};
  /** Images that only PixelLab's MCP tools can read, and only on `keyId`. */
  readonly references: Record<string, string> = {};
  keyId?: string;

  constructor(private planning: Planning) {}

  async add(name: string, label: string, given: string | undefined, fit: ImageFit): Promise<void> {
    if (given?.trim()) this.images[name] = await this.planning.image(label, given, fit);
  }

  /** Like `add`, for an argument that also takes an `upload:`, `job:` or `gallery:` reference. */
  async addOrPassOn(name: string, label: string, given: string | undefined, fit: ImageFit): Promise<void> {
    const reference = given?.trim() ?? "";
    if (!ACCOUNT_REFERENCE.test(reference)) return await this.add(name, label, given, fit);
    // It is the owner's, and its account is known only if the pool has just one.
    const { app, caller } = this.planning.context;
    const [only, ...others] = caller.local ? await pixelLabPool(app).listAfter("", 2) : [];
    if (!only || others.length > 0) {
      const message = `${label} names an image that was not made through this server. ` +
        "Give an asset id, an https URL or base64.";
      throw new Failure("resource_not_found", message);
    }
    this.keyId = only.id;
    this.references[name] = reference;
  }

  /** An image that may be given as `<name>_base64` or `<name>_url`. Either takes any form. */
  async addEither(
    name: string,
    base64: string | undefined,
    url: string | undefined,
    fit: ImageFit,
  ): Promise<void> {
    if (base64 && url) throw invalidArgument(`Give ${name}_base64 or ${name}_url, not both.`);
    await this.addOrPassOn(name, `${name}_${base64 ? "base64" : "url"}`, base64 ?? url, fit);
  }

  has(name: string): boolean {
    return name in this.images || name in this.references;
  }

  /** Absent for an image that cannot be measured yet. */
  sizeOf(name: string): Size | undefined {
    const image = this.images[name];
    return image && "width" in image && image.width && image.height
      ? { width: image.width, height: image.height }
      : undefined;
  }

  sideOf(name: string): number | undefined {
    const size = this.sizeOf(name);
    return size && longerOf(size);
  }

  requireSameSize(name: string, other: string): void {
    const [one, two] = [this.sizeOf(name), this.sizeOf(other)];
    if (!one || !two || (one.width === two.width && one.height === two.height)) return;
    throw invalidArgument(
      `${name} is ${sizeText(one)} but ${other} is ${sizeText(two)}. Give both at one size.`,
    );
  }

  get parents(): string[] {
    return Object.values(this.images).flatMap(({ parent }) => parent ?? []);
  }
}

export function picturesOf(
  images: Record<string, LoadedImage>,
  references: Record<string, string>,
): Pictures {
  const loaded = Object.entries(images).map(([name, image]) => [name, "url" in image ? image.url : image]);
  return { ...Object.fromEntries(loaded), ...references };
}
