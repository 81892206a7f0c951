import { layerFiles } from "../../seedream/layer_files.ts";
import { layerDetails } from "../../seedream/layers.ts";
import { withWarnings } from "../options.ts";
import type { Exporter } from "../sources.ts";
import { exportImage, fileAt } from "./files.ts";

/** A split's background gives the whole stack, and any other layer only itself. */
export const exportLayers: Exporter = async (source, name, options) => {
  const { layers: ids } = layerDetails.parse(source.asset.details);
  if (!ids) return await exportImage(source, name, options);
  const found = (await Promise.all(ids.map(source.related))).filter((layer) => layer !== undefined);
  const layers = await Promise.all(found.map(async (layer) => ({
    name: layer.asset.name ?? layer.asset.description,
    bytes: await layer.read(fileAt(layer, "image")),
    box: layerDetails.parse(layer.asset.details).box,
  })));
  const files = await layerFiles(name, await source.read(fileAt(source, "image")), layers);
  const paths = { openraster: `${name}.ora`, image: `${name}.png`, atlas: `${name}.json`, layers: "layers/" };
  return withWarnings({ name, files, report: { files: paths } }, [
    found.length < ids.length &&
    `${ids.length - found.length} of its layers have been deleted, and are left out.`,
  ]);
};
