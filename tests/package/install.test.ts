import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import manifest from "../../deno.json" with { type: "json" };
import { cards } from "../../widgets/dist/cards.ts";
import { connectStdio } from "../../dev/harness/client.ts";
import { baseEnv, ROOT } from "../../dev/harness/process.ts";
import { killWorkers } from "../../dev/harness/workers.ts";
import { startWorld } from "../../dev/harness/world.ts";

async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const child = new Deno.Command(command, { args, cwd, env: baseEnv(), clearEnv: true });
  const { success, stdout, stderr } = await child.output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}

/** A repository that holds the work tree as it is now, committed or not. */
async function commitWorkTree(repository: string): Promise<void> {
  const files = await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0").filter((file) => file && existsSync(ROOT + file))) {
    cpSync(ROOT + file, join(repository, file));
  }
  const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false"];
  await run(repository, "git", "init");
  await run(repository, "git", "add", ".");
  await run(repository, "git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "-qm", "Copy");
}

Deno.test("an installed copy serves every tool and card over stdio, from any folder", async (t) => {
  await using world = await startWorld();
  const repository = join(world.folder, "repository");
  await commitWorkTree(repository);
  const expected = (await (await world.local()).tools()).map(({ name }) => name);

  const installs: Record<string, (into: string) => Promise<unknown>> = {
    "from the tarball": async (into) => {
      await run(repository, Deno.execPath(), "task", "pack");
      await run(into, "tar", "xzf", join(repository, "atelier.tgz"));
      assert.ok(!existsSync(join(into, "atelier/tests")));
    },
    "from a clone": (into) => run(into, "git", "clone", "-q", pathToFileURL(repository).href, "atelier"),
  };
  for (const [name, install] of Object.entries(installs)) {
    await t.step(name, async () => {
      const into = join(world.folder, name);
      await Deno.mkdir(into);
      await install(into);
      const root = join(into, "atelier");
      const client = await connectStdio({
        command: Deno.execPath(),
        args: ["run", "--cached-only", "--frozen", "-P=atelier", join(root, "main.ts"), "--stdio"],
        env: { ...baseEnv(), ...world.env, ATELIER_DATA_DIR: join(into, "data") },
        cwd: world.folder,
      }, "sdk1");
      try {
        assert.equal(client.sdk.getServerVersion()?.version, manifest.version);
        assert.deepEqual((await client.tools()).map(({ name }) => name), expected);
        for (const card of Object.keys(cards)) {
          const { contents } = await client.sdk.readResource({ uri: `ui://widget/${card}.html` });
          assert.match(contents[0].text, /<script type="module">/);
        }
        const { images } = await client.call("generate_images", { prompt: "a fox", size: "1K" });
        assert.ok((await Deno.stat(images[0].path)).size > 0);
        const { id } = await client.call("create_character", { description: "a knight" });
        const { folder } = await client.call("export_asset", { id });
        assert.ok([...Deno.readDirSync(folder)].some(({ name }) => name.endsWith(".png")));
      } finally {
        await client.close();
        await killWorkers(join(into, "data"));
      }
    });
  }
});
