import { ROOT } from "../harness/process.ts";
import { generatedFiles, SNAPSHOTS } from "./files.ts";

const files = await generatedFiles();
await Deno.mkdir(ROOT + SNAPSHOTS, { recursive: true });
for await (const { name } of Deno.readDir(ROOT + SNAPSHOTS)) {
  if (!files.has(SNAPSHOTS + name)) await Deno.remove(ROOT + SNAPSHOTS + name);
}
for (const [path, text] of files) await Deno.writeTextFile(ROOT + path, text);
