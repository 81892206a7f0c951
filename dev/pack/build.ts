/** The folder that both the tarball and the desktop bundles hold. */
import { chmodSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import { DESCRIPTION } from "../generate/server_json.ts";
import { EXAMPLE_FILES, EXAMPLE_FOLDER } from "../harness/example.ts";
import { ROOT } from "../harness/process.ts";
import { bundle } from "./bundle.ts";
import { notices } from "./notices.ts";
import { install, lockedVersion, SEPARATE_PACKAGES } from "./packages.ts";

function packageJson(): object {
  return {
    name: manifest.name,
    version: manifest.version,
    description: DESCRIPTION,
    license: manifest.license,
    type: "module",
    bin: { atelier: "dist/atelier.js" },
    engines: { node: ">=24" },
    dependencies: Object.fromEntries(SEPARATE_PACKAGES.map((name) => [name, lockedVersion(name)])),
  };
}

/** Writes the package into `folder`, using `scratch` for the packages that go into it. */
export async function buildPackage(folder: string, scratch: string): Promise<void> {
  install(scratch, Object.keys(manifest.imports));
  install(join(scratch, "outside"), ["esbuild", "phaser"], { project: `${ROOT}dev/outside` });
  const inputs = await bundle(join(folder, "dist"), scratch, join(scratch, "outside"));
  copyFileSync(`${ROOT}dev/pack/bin.js`, join(folder, "dist/atelier.js"));
  chmodSync(join(folder, "dist/atelier.js"), 0o755);
  for (const file of ["LICENSE", "README.md"]) copyFileSync(ROOT + file, join(folder, file));
  const phaser = join(scratch, "outside/node_modules/phaser/dist/phaser.min.js");
  mkdirSync(join(folder, "example"));
  for (const file of [phaser, ...EXAMPLE_FILES.map((name) => join(EXAMPLE_FOLDER, name))]) {
    copyFileSync(file, join(folder, "example", basename(file)));
  }
  writeFileSync(join(folder, "NOTICES.txt"), notices([...inputs, phaser]));
  writeFileSync(join(folder, "package.json"), JSON.stringify(packageJson(), null, 2) + "\n");
}
