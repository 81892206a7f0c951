import { IMAGE_HOSTS } from "../../clients/ark/client.ts";
import { isLoopback } from "../../common/loopback.ts";
import type { Toolset } from "../_toolset.ts";
import { packJob } from "../../core/packs/job.ts";
import { describeImage } from "../../core/seedream/describe_image.ts";
import { drawImages } from "../../core/seedream/draw_images.ts";
import { splitLayers } from "../../core/seedream/split_layers.ts";

const toolset: Toolset = {
  name: "seedream",
  instructions: "Seedream makes photos and illustrations, paid by the image. To change one, pass its id in " +
    "generate_images' images. Give the user each image's path or url.",
  jobs: [drawImages, describeImage, splitLayers, packJob],
  imageOrigins({ ARK_BASE_URL }, origin) {
    const ark = new URL(ARK_BASE_URL);
    const hosts = isLoopback(ark.hostname) ? [ark.origin] : IMAGE_HOSTS.map((suffix) => `https://*${suffix}`);
    return origin ? [...hosts, origin] : hosts;
  },
};

export default toolset;
