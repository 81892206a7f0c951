/** Turns the source into a few files for Node, laid out for a quick start. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, relative, resolve, sep } from "node:path";
import type { Loose } from "../harness/client.ts";
import { ROOT } from "../harness/process.ts";
import { SEPARATE_PACKAGES } from "./packages.ts";
import { toolsetStandIn, toolStandIns } from "./stand_ins.ts";

/** Modules that run in a thread of their own, and so need a file of their own. */
const THREADS = ["core/library/heic_worker.ts"];
const THREAD_URL = /new URL\("\.\/(\w+)\.ts", import\.meta\.url\)/g;

/**
 * Node reads one file faster than many, so a program is one file, in which a lazy import only defers running. These
 * modules are large and share nothing with the rest, so each stays a file that is read when it is needed.
 */
const APART: Record<string, string> = {
  cards: "widgets/dist/cards.ts",
  console: "widgets/dist/console.ts",
  undici: "undici",
};

/** Bundled CommonJS packages call `require`. The second name is one that the bundler does not follow. */
const REQUIRE = 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' +
  "const requireOutside = require;";

async function sourceOf(path: string): Promise<string> {
  if (path === resolve(ROOT, "tools/_index.ts")) return await toolStandIns();
  return readFileSync(path, "utf8").replace(THREAD_URL, (url, name) => {
    if (THREADS.some((file) => basename(file, ".ts") === name)) return url.replace(".ts", ".js");
    throw new Error(`Add ${name}.ts to THREADS in dev/pack/bundle.ts`);
  });
}

function setup(build: Loose): void {
  build.onLoad(
    { filter: /\.ts$/, namespace: "file" },
    async ({ path }: Loose) => ({ contents: await sourceOf(path), loader: "ts" }),
  );
  build.onResolve(
    { filter: /^\.\/\w+\/_toolset\.ts$/ },
    ({ path, kind }: Loose) => kind === "import-statement" ? { path, namespace: "stand-in" } : undefined,
  );
  build.onLoad(
    { filter: /./, namespace: "stand-in" },
    ({ path }: Loose) => ({ contents: toolsetStandIn(path), resolveDir: `${ROOT}tools` }),
  );
  // Zod's messages in some fifty languages, and the SDK's JSON Schema compiler, would load at every start, unused.
  build.onResolve(
    { filter: /^\.\.\/locales\/index\.js$/ },
    ({ resolveDir }: Loose) => ({ path: join(resolveDir, "../locales/en.js") }),
  );
  build.onResolve(
    { filter: /^@modelcontextprotocol\/server\/_shims$/ },
    ({ resolveDir }: Loose) => ({ path: join(resolveDir, "shimsBrowser.mjs") }),
  );
  const viaRequire = (path: string) => ({ path, namespace: "required" });
  for (const [name, module] of Object.entries(APART)) {
    const filter = new RegExp(`(^|\\.\\./)${module}$`);
    build.onResolve(
      { filter },
      ({ kind }: Loose) => kind === "entry-point" ? undefined : viaRequire(`./${name}.js`),
    );
  }
  // An `import` of what is outside the file would be lifted to its top, and run at every start.
  const outside = new RegExp(`^(node:.*|${SEPARATE_PACKAGES.join("|")})$`);
  build.onResolve({ filter: outside }, ({ path }: Loose) => viaRequire(path));
  build.onLoad({ filter: /./, namespace: "required" }, ({ path }: Loose) => ({
    contents: `module.exports = requireOutside("${path}");`,
  }));
}

/**
 * Node holds a file at twice its size if one character is beyond ASCII, and the bundler leaves those in regular
 * expressions and tagged templates. An escape means the same there, but in a `String.raw` only if it makes a pattern.
 */
function asAscii(code: string): string {
  return code.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Writes the files into `outdir`, and returns those that they were made from. */
export async function bundle(outdir: string, packages: string, bundler: string): Promise<string[]> {
  const esbuild = createRequire(join(bundler, "imports.ts"))("esbuild");
  const { metafile, outputFiles } = await esbuild.build({
    entryPoints: {
      main: "main.ts",
      demo: "dev/demo.ts",
      ...Object.fromEntries(THREADS.map((file) => [basename(file, ".ts"), file])),
      ...APART,
    },
    absWorkingDir: ROOT,
    nodePaths: [join(packages, "node_modules")],
    external: ["pg-native"],
    outdir,
    bundle: true,
    platform: "node",
    target: "node24",
    format: "esm",
    minifyWhitespace: true,
    minifySyntax: true,
    banner: { js: REQUIRE },
    metafile: true,
    write: false,
    plugins: [{ name: "atelier", setup }],
  }).finally(() => esbuild.stop());
  // Stack traces name each module by its path, of which the temporary folder is no part.
  const temporary = `${relative(ROOT, packages).replaceAll(sep, "/")}/`;
  mkdirSync(outdir, { recursive: true });
  for (const { path, text } of outputFiles) writeFileSync(path, asAscii(text.replaceAll(temporary, "")));
  return Object.keys(metafile.inputs).map((file) => resolve(ROOT, file));
}
