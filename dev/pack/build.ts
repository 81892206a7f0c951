/** Bundles the source for Node, as the folder that both the tarball and the desktop bundles hold. */
import { chmodSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, resolve } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import { DESCRIPTION } from "../generate/server_json.ts";
import { toolIndex } from "../generate/tool_index.ts";
import type { Loose } from "../harness/client.ts";
import { EXAMPLE_FILES, EXAMPLE_FOLDER } from "../harness/example.ts";
import { ROOT } from "../harness/process.ts";
import { notices } from "./notices.ts";
import { install, lockedVersion, SEPARATE_PACKAGES } from "./packages.ts";

/** Modules that run in a thread of their own, and so need a file of their own. */
const THREADS = ["core/library/heic_worker.ts"];
const THREAD_URL = /new URL\("\.\/(\w+)\.ts", import\.meta\.url\)/g;

/** Bundled CommonJS packages call `require` for Node's own modules. */
const REQUIRE =
  'const require=globalThis.process.getBuiltinModule("node:module").createRequire(import.meta.url);';

function sourceOf(path: string): string {
  // From the folder as it is now, so that a tool file that was dropped there needs no other step.
  if (path === resolve(ROOT, "tools/_index.ts")) return toolIndex();
  return readFileSync(path, "utf8").replace(THREAD_URL, (url, name) => {
    if (THREADS.some((file) => basename(file, ".ts") === name)) return url.replace(".ts", ".js");
    throw new Error(`Add ${name}.ts to THREADS in dev/pack/build.ts`);
  });
}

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
  const esbuild = createRequire(join(scratch, "outside/imports.ts"))("esbuild");
  const { metafile } = await esbuild.build({
    entryPoints: ["main.ts", "dev/demo.ts", ...THREADS],
    absWorkingDir: ROOT,
    nodePaths: [join(scratch, "node_modules")],
    external: [...SEPARATE_PACKAGES, "pg-native"],
    outdir: join(folder, "dist"),
    entryNames: "[name]",
    bundle: true,
    splitting: true,
    platform: "node",
    target: "node24",
    format: "esm",
    minifyWhitespace: true,
    minifySyntax: true,
    banner: { js: REQUIRE },
    metafile: true,
    plugins: [{
      name: "source",
      setup: (build: Loose) =>
        build.onLoad({ filter: /\.ts$/ }, ({ path }: Loose) => ({ contents: sourceOf(path), loader: "ts" })),
    }],
  }).finally(() => esbuild.stop());
  copyFileSync(`${ROOT}dev/pack/bin.js`, join(folder, "dist/atelier.js"));
  chmodSync(join(folder, "dist/atelier.js"), 0o755);
  for (const file of ["LICENSE", "README.md"]) copyFileSync(ROOT + file, join(folder, file));
  const phaser = join(scratch, "outside/node_modules/phaser/dist/phaser.min.js");
  mkdirSync(join(folder, "example"));
  for (const file of [phaser, ...EXAMPLE_FILES.map((name) => join(EXAMPLE_FOLDER, name))]) {
    copyFileSync(file, join(folder, "example", basename(file)));
  }
  const inputs = [phaser, ...Object.keys(metafile.inputs).map((file) => resolve(ROOT, file))];
  writeFileSync(join(folder, "NOTICES.txt"), notices(inputs));
  writeFileSync(join(folder, "package.json"), JSON.stringify(packageJson(), null, 2) + "\n");
}
