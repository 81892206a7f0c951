import { IMAGE_HOSTS } from "../../clients/ark/client.ts";
import { isLoopback } from "../../common/settings.ts";
import type { Toolset } from "../_toolset.ts";
import { packJob } from "../../core/packs/job.ts";
import { arkPool } from "../../core/seedream/ark.ts";
import { describeImage } from "../../core/seedream/describe_image.ts";
import { drawImages } from "../../core/seedream/draw_images.ts";
import { splitLayers } from "../../core/seedream/split_layers.ts";

const toolset: Toolset = {
  name: "seedream",
  instructions: "Seedream: generate_images draws, edits and blends images, and each one is paid for. " +
    "To change an earlier image, pass its id in `images`; list_images finds it. " +
    "Give the user each image's path or url, and never resend a call that is running or unknown.",
  jobs: [drawImages, describeImage, splitLayers, packJob],
  pool: arkPool,
  imageOrigins({ ARK_BASE_URL }, origin) {
    const ark = new URL(ARK_BASE_URL);
    const hosts = isLoopback(ark.hostname) ? [ark.origin] : IMAGE_HOSTS.map((suffix) => `https://*${suffix}`);
    return origin ? [...hosts, origin] : hosts;
  },
};

export default toolset;
