/** Runs inside the namespaces: each assistant, set up in each way, against the simulators. */
import assert from "node:assert/strict";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { print } from "../harness/print.ts";
import { startWorld } from "../harness/world.ts";
import { type Assistant, ASSISTANTS } from "./assistants.ts";
import { conversation } from "./conversation.ts";
import { Home } from "./home.ts";
import { ScriptedModel } from "./model.ts";
import { VERSIONS } from "./packages.ts";
import { followSignIn } from "./person.ts";
import { checkStrictMode } from "./strict_mode.ts";

const [packages = "", ...chosen] = Deno.args;

type SetUp = (home: Home, url: string, accessKey: string) => Promise<void>;

/** The person enters a key alone, so Studio is still to be added by its link. */
async function signIn(line: string, home: Home, url: string, accessKey: string): Promise<void> {
  let following: Promise<unknown> | undefined;
  // `script` gives it a terminal, wide enough for the link to stay on one line.
  await home.run(["script", "--quiet", "--return", "--command", `stty cols 2000; ${line}`, "/dev/null"], {
    isInteractive: true,
    env: { ATELIER_URL: `${url}/mcp`, BROWSER: "true" },
    onOutput(output) {
      const link = /(http:\S+?\/oauth\/authorize\?[\w%&=.+~*-]+)[^\w%&=.+~*-]/.exec(output)?.[1];
      if (link) following ??= followSignIn(link, { access_key: accessKey }).catch(print);
    },
  });
  assert.ok(following, "The assistant gave no link to sign in");
  await following;
}

function setUpsOf(name: string, { signIn: line }: Assistant): Record<string, SetUp> {
  return {
    async HTTP(home, url, accessKey) {
      home.write("key.txt", accessKey);
      await home.configure([name, "--url", url, "--file", join(home.folder, "key.txt")]);
    },
    stdio: (home) => home.configure([name]),
    ...line && { OAuth: (...rest) => signIn(line, ...rest) },
  };
}

async function trial(label: string, assistant: Assistant, setUp: SetUp): Promise<boolean> {
  await using world = await startWorld();
  const accessKey = await world.accessKey();
  const home = new Home(packages, { ...world.env, ATELIER_DATA_DIR: Deno.makeTempDirSync() });
  await using model = new ScriptedModel(assistant.dialect, conversation(world, accessKey));
  try {
    for (const [path, text] of Object.entries(assistant.files?.(model.url) ?? {})) home.write(path, text);
    await setUp(home, world.server.url, accessKey);
    await home.run(assistant.command, { env: assistant.env(model.url) });
    const seesResults = model.result();
    const listed = (await (await world.connect()).tools()).map((tool) => tool.name);
    assert.deepEqual(listed.filter((tool) => !model.offered.includes(tool)), [], "Tools were withheld");
    const pictures = seesResults ? "pictures from view_asset and results" : "pictures from view_asset alone";
    print(`ok      ${label} ${listed.length} tools; Studio, PixelLab, Seedream; ${pictures}`);
    return true;
  } catch (error) {
    home.write("last-request.json", JSON.stringify(model.lastRequest ?? null));
    print(`FAILED  ${label} ${error}\n        See output.log and last-request.json in ${home.folder}`);
    return false;
  }
}

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "Start this with `deno task clients`");
const known = [...Object.keys(ASSISTANTS), "openai-agents"];
assert.ok(chosen.every((name) => known.includes(name)), `Name any of ${known.join(", ")}`);
const isChosen = (name: string): boolean => chosen.length === 0 || chosen.includes(name);
const passed: boolean[] = [];
for (const [name, assistant] of Object.entries(ASSISTANTS).filter(([name]) => isChosen(name))) {
  for (const [way, setUp] of Object.entries(setUpsOf(name, assistant))) {
    passed.push(await trial(`${name} ${VERSIONS[assistant.package]}, ${way}`.padEnd(28), assistant, setUp));
  }
}
if (isChosen("openai-agents")) passed.push(await checkStrictMode(packages));
Deno.exit(passed.every(Boolean) ? 0 : 1);
