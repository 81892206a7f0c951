// Baseline: free-tex-packer-core on a folder of frames. It packs them once for each line of input, and answers with its time.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import packer from "free-tex-packer-core";

const folder = process.argv[2];
const frames = readdirSync(folder).map((path) => ({ path, contents: readFileSync(join(folder, path)) }));
// Whole frames in equal cells, as in Atelier's sheet. Trimming and finding twins would only add to its time.
const options = {
  width: 8192,
  height: 8192,
  padding: 2,
  allowTrim: false,
  allowRotation: false,
  detectIdentical: false,
  exporter: "JsonHash",
};

for await (const _ of createInterface({ input: process.stdin })) {
  const started = performance.now();
  const files = await packer.packAsync(frames, options);
  const ms = performance.now() - started;
  const atlas = JSON.parse(files.find(({ name }) => name.endsWith(".json")).buffer);
  process.stdout.write(`${JSON.stringify({ ms, frames: Object.keys(atlas.frames).length })}\n`);
}
