/** `deno task pack [--out folder] [--tarball-only] [system-cpu ...]`: the npm tarball and the desktop bundles. */
import { createWriteStream, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { pipeline } from "node:stream/promises";
import { parseArgs } from "node:util";
import { createGzip } from "node:zlib";
import { packTar } from "modern-tar/fs";
import { print } from "../harness/print.ts";
import { buildPackage } from "./build.ts";
import { desktopBundle, TARGETS } from "./desktop.ts";

const { values, positionals } = parseArgs({
  options: { out: { type: "string", default: "dist" }, "tarball-only": { type: "boolean" } },
  allowPositionals: true,
});
const known = new Map(TARGETS.map((target) => [`${target.os}-${target.cpu}`, target]));
if (positionals.some((name) => !known.has(name))) {
  print(`A target must be one of ${[...known.keys()].join(", ")}.`);
  process.exit(2);
}

function report(file: string): void {
  print(`${file}  ${(statSync(file).size / 1e6).toFixed(1)} MB`);
}

const out = resolve(values.out);
const scratch = mkdtempSync(join(tmpdir(), "atelier-pack-"));
try {
  mkdirSync(out, { recursive: true });
  const folder = join(scratch, "package");
  await buildPackage(folder, join(scratch, "bundled"));
  const tarball = join(out, "atelier.tgz");
  const archive = packTar([{ type: "directory", source: folder, target: "package" }]);
  await pipeline(archive, createGzip(), createWriteStream(tarball));
  report(tarball);
  for (const [name, target] of values["tarball-only"] ? [] : known) {
    if (positionals.length > 0 && !positionals.includes(name)) continue;
    const bundle = join(out, `atelier-${name}.mcpb`);
    writeFileSync(bundle, desktopBundle(folder, target, join(scratch, name)));
    report(bundle);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
