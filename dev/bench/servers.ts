import { z } from "zod";
import manifest from "../../deno.json" with { type: "json" };
import { readSettings } from "../../common/settings.ts";
import { Catalogue } from "../../server/catalogue/catalogue.ts";
import { loadTools } from "../../server/catalogue/load.ts";
import type { Launch } from "../harness/client.ts";
import { NODE } from "../harness/node.ts";
import { baseEnv, launch, ROOT } from "../harness/process.ts";
import { startWorld, type World, type WorldOptions } from "../harness/world.ts";
import { buildPackage } from "../pack/build.ts";

export const CONTENDERS = ["Atelier", "SDK 2, Deno", "SDK 1, Node"];

/** Simulators without request logs or rate limits. The rate limiter of Atelier stays on, out of reach. */
export function benchWorld(options: WorldOptions = {}): Promise<World> {
  const quiet = { recordRequests: false };
  return startWorld({
    ...options,
    studio: quiet,
    pixellab: { ...quiet, ...options.pixellab },
    ark: { ...quiet, imagesPerMinute: Infinity, ...options.ark },
  });
}

/** The same, with no server in this process, which would take over jobs and CPU time from those being measured. */
export async function bareWorld(options: WorldOptions = {}): Promise<World> {
  const world = await benchWorld(options);
  await world.server.stop();
  return world;
}

export function atelier(world: World, env: Record<string, string> = {}, args: string[] = []): Launch {
  return launch("main.ts", args, { ...world.env, ATELIER_RATE_LIMIT: "1000000000", ...env });
}

/** The same settings, for the packed build on Node. */
export async function packedAtelier(world: World): Promise<Launch> {
  const folder = `${world.folder}/packed`;
  await buildPackage(`${folder}/package`, folder);
  return { command: NODE, args: [`${folder}/package/dist/atelier.js`], env: atelier(world).env, cwd: folder };
}

/** A folder with the baselines' scripts, and these packages for them. */
export async function installBaselines(world: World, dependencies: Record<string, string>): Promise<string> {
  const cwd = `${world.folder}/baselines`;
  await Deno.mkdir(cwd);
  for await (const { name } of Deno.readDir(`${ROOT}dev/bench/baselines`)) {
    await Deno.copyFile(`${ROOT}dev/bench/baselines/${name}`, `${cwd}/${name}`);
  }
  await Deno.writeTextFile(`${cwd}/package.json`, JSON.stringify({ dependencies }));
  const installed = await new Deno.Command(Deno.execPath(), { args: ["install", "--quiet"], cwd }).output();
  if (!installed.success) throw new Error(new TextDecoder().decode(installed.stderr));
  return cwd;
}

/** A proxy for `get_credits` that does nothing else, beside the baseline on Deno. */
export function bareProxy(baseline: Launch): Launch {
  return { ...baseline, args: baseline.args.with(-1, "bare_deno.mjs") };
}

/** The two MCP servers to compare with, on the SDK versions that this project pins. */
export async function baselines(world: World): Promise<[onDeno: Launch, onNode: Launch]> {
  const packages = ["@modelcontextprotocol/sdk", "@modelcontextprotocol/server", "zod"] as const;
  const cwd = await installBaselines(
    world,
    Object.fromEntries(packages.map((name) => [name, manifest.imports[name].replace(/^.*@\^?/, "")])),
  );

  const { whole } = new Catalogue(await loadTools(), readSettings({}));
  const catalogue = whole.tools.map(({ name, title, description, annotations, _meta }) => {
    const { input, output } = whole.find(name)?.tool ?? { input: z.never(), output: z.never() };
    const schemas = {
      inputSchema: z.toJSONSchema(input, { io: "input" }),
      outputSchema: z.toJSONSchema(output, { io: "input" }),
    };
    return { name, title, description, annotations, _meta, ...schemas };
  });
  await Deno.writeTextFile(`${cwd}/catalogue.json`, JSON.stringify(catalogue));
  const env = {
    ...baseEnv(),
    NODE_ENV: "production",
    CATALOGUE: `${cwd}/catalogue.json`,
    DREAMBOOTH_API_URL: world.studio.url,
    STUDIO_TOKEN: world.studio.issueToken("device"),
  };
  return [
    {
      command: Deno.execPath(),
      args: ["run", "-A", "--unstable-no-legacy-abort", "sdk2_deno.mjs"],
      cwd,
      env,
    },
    { command: NODE, args: ["sdk1_node.mjs"], cwd, env },
  ];
}
