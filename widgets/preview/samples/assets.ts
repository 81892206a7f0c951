import { type Data, following, jobId, type Sample, samplesOf } from "./sample.ts";

export function assetSamples(art: string): Sample[] {
  const sample = samplesOf("assets", "create_pixel_art");
  const icons = { kind: "pixel_image", jobId, route: "generate-image-v2", next: "export_asset" };
  const names = ["Green slime", "Blue slime", "Violet slime", "Red slime", "Gold slime", "Teal slime"];
  const tiles = [140, 200, 280, 10, 50, 170].map((hue, index): Data => ({
    name: names[index],
    status: "completed",
    picture: `${art}/slime/${hue}/0/0`,
    pixelated: true,
    width: 32,
    height: 32,
  }));
  const refused = { name: "Ghost slime", status: "failed", error: "The reply did not include it." };
  const layers = [
    {
      id: "img_0",
      kind: "layer",
      status: "completed",
      picture: `${art}/landscape/1`,
      width: 800,
      height: 800,
    },
    ...tiles.slice(0, 2).map((tile, index) => ({
      ...tile,
      id: `img_${index + 1}`,
      box: { x: 120 + index * 320, y: 480, width: 256, height: 256 },
    })),
  ];
  return [
    sample("estimate", { ...icons, status: "dry_run", estimated_cost: { min: 10, max: 25 } }),
    sample("drawing", { ...icons, status: "processing" }, {
      ...following,
      meta: { tiles: names.map((name) => ({ name, status: "processing" })) },
    }),
    sample("one picture", { ...icons, status: "completed" }, { meta: { tiles: tiles.slice(0, 1) } }),
    sample("icons, one missing", { ...icons, status: "partial" }, { meta: { tiles: [...tiles, refused] } }),
    sample("layers", { kind: "layers", jobId, state: "done", model: "seedream", layers: [] }, {
      tool: "split_layers",
      meta: { tiles: layers },
    }),
    sample("pack, quoted", {
      new: ["hero", "hero.walk", "meadow"],
      changed: ["cover"],
      current: 4,
      estimated_cost: { generations: { min: 12, max: 36 }, images: { min: 1, max: 1 } },
    }, { tool: "build_pack" }),
    sample("pack, filling", {
      kind: "pack",
      jobId,
      state: "running",
      what: "forest",
      counts: { made: 4, running: 2, waiting: 1, failed: 1 },
      problems: ["ghost: The description was refused."],
    }, {
      ...following,
      tool: "build_pack",
      meta: {
        tiles: [
          { name: "cover", status: "completed", picture: `${art}/landscape/0` },
          ...tiles.slice(0, 3),
          { name: "hero", status: "processing" },
          { name: "meadow", status: "processing" },
          { name: "shore", status: "queued" },
          { name: "ghost", status: "failed" },
        ],
      },
    }),
    sample("many jobs", {
      kind: "jobs",
      state: "running",
      jobs: [
        { jobId, state: "done", what: "Six slimes" },
        { jobId, state: "running", what: "A mountain valley at dawn, noon, dusk and night" },
        { jobId, state: "failed", what: "A dragon", error: "The description was refused." },
      ],
    }, { ...following, card: "generation", tool: "check_generation", meta: { tiles } }),
  ];
}
