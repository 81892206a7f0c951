import { assetSamples } from "./assets.ts";
import { gallerySamples } from "./gallery.ts";
import { revenueSamples } from "./revenue.ts";
import type { Sample } from "./sample.ts";
import { spriteSamples } from "./sprite.ts";
import { connectSamples, copySamples, studioSamples } from "./studio.ts";

/** Every state of every card, as the results that lead to it. `art` is where the preview's pictures are served. */
export function samples(art: string): Sample[] {
  return [
    ...connectSamples(),
    ...copySamples(),
    ...studioSamples(art),
    ...revenueSamples(),
    ...spriteSamples(art),
    ...gallerySamples(art),
    ...assetSamples(art),
  ];
}
