/** Claude Desktop's `.mcpb`: a ZIP of the package, its separate packages for one system and CPU, and a manifest. */
import { Buffer } from "node:buffer";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { zipSync } from "fflate";
import { NAME, VERSION } from "../../server/version.ts";
import { DESCRIPTION } from "../generate/server_json.ts";
import {
  install,
  installedPackages,
  lockedVersion,
  type Package,
  SEPARATE_PACKAGES,
  type Target,
} from "./packages.ts";

export const TARGETS: Target[] = ["darwin", "win32", "linux"]
  .flatMap((os) => ["arm64", "x64"].map((cpu) => ({ os, cpu })));

/** The form's fields, by the setting that each one fills. */
const FORM = {
  PIXELLAB_API_KEYS: {
    type: "string",
    title: "PixelLab API key",
    description: "For pixel art. Separate several with commas.",
    sensitive: true,
  },
  ARK_API_KEY: {
    type: "string",
    title: "Ark API key",
    description: "For Seedream images. Separate several with commas.",
    sensitive: true,
  },
  ARK_BASE_URL: {
    type: "string",
    title: "Ark base URL",
    description: "Empty for Volcengine. For BytePlus: https://ark.ap-southeast.bytepluses.com/api/v3",
  },
  ATELIER_OUTPUT_DIR: {
    type: "directory",
    title: "Folder for images and exports",
    description: "Empty for Pictures/Atelier in your home folder.",
  },
};

function desktopManifest({ os }: Target): object {
  const fields = Object.entries(FORM).map(([setting, field]) => ({
    setting,
    id: setting.toLowerCase(),
    field,
  }));
  return {
    manifest_version: "0.3",
    name: NAME,
    display_name: "Atelier",
    version: VERSION,
    description: DESCRIPTION,
    author: { name: "Atelier" },
    license: "MIT",
    server: {
      type: "node",
      entry_point: "dist/atelier.js",
      mcp_config: {
        command: "node",
        args: ["${__dirname}/dist/atelier.js", "--stdio"],
        env: Object.fromEntries(fields.map(({ setting, id }) => [setting, `\${user_config.${id}}`])),
      },
    },
    tools_generated: true,
    prompts_generated: true,
    // Without a default, a field that is left empty would reach the server as the variable's own text.
    user_config: Object.fromEntries(fields.map(({ id, field }) => [id, { ...field, default: "" }])),
    compatibility: { platforms: [os], runtimes: { node: ">=24.0.0" } },
  };
}

/** The system and CPU that a native library is built for, by its ELF, Mach-O or PE header. */
function builtFor(file: Buffer): string {
  const name = (os: string, cpu: number, x64: number, arm64: number): string =>
    `${os}-${cpu === x64 ? "x64" : cpu === arm64 ? "arm64" : "other"}`;
  if (file.toString("latin1", 0, 4) === "\x7fELF") return name("linux", file.readUInt16LE(18), 62, 183);
  if (file.readUInt32LE(0) === 0xfeedfacf) return name("darwin", file.readUInt32LE(4), 0x1000007, 0x100000c);
  if (file.toString("latin1", 0, 2) !== "MZ") return "unknown";
  return name("win32", file.readUInt16LE(file.readUInt32LE(60) + 4), 0x8664, 0xaa64);
}

/** Throws unless the files hold sharp's addon and libvips, and every native file is for this target. */
export function checkNativeFiles(files: Record<string, Uint8Array>, { os, cpu }: Target): void {
  const native = Object.entries(files).filter(([path]) => /\.(node|dll|dylib|so(\.\d+)*)$/.test(path));
  for (const [path, bytes] of native) {
    const found = builtFor(Buffer.from(bytes));
    if (found !== `${os}-${cpu}`) throw new Error(`${path} is for ${found}, not ${os}-${cpu}`);
  }
  for (const part of [/\/sharp-[^/]*\.node$/, /\/libvips-cpp[^/]*$/]) {
    if (!native.some(([path]) => part.test(path))) throw new Error(`The ${os}-${cpu} bundle lacks ${part}`);
  }
}

function filesIn(folder: string, prefix = ""): [string, Uint8Array][] {
  return readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name)).sort()
    .map((path) => [prefix + relative(folder, path).replaceAll(sep, "/"), readFileSync(path)]);
}

function separatePackages(target: Target, scratch: string): Package[] {
  // On macOS, Claude Desktop's own Node loads no addon that Anthropic has not signed, and sharp then turns to this.
  const fallback = target.os === "darwin" ? [`npm:@img/sharp-wasm32@${lockedVersion("sharp")}`] : [];
  install(scratch, [...SEPARATE_PACKAGES, ...fallback], { target });
  return installedPackages(scratch).filter(({ libc }) => !libc?.includes("musl"));
}

export function desktopBundle(packageFolder: string, target: Target, scratch: string): Uint8Array {
  const files = Object.fromEntries([
    ["manifest.json", Buffer.from(JSON.stringify(desktopManifest(target), null, 2) + "\n")],
    ...filesIn(packageFolder),
    ...separatePackages(target, scratch).flatMap(({ name, folder }) =>
      filesIn(folder, `node_modules/${name}/`)
    ),
  ]);
  checkNativeFiles(files, target);
  return zipSync(files);
}
