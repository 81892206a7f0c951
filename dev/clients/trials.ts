/** Runs inside the namespaces: each assistant, on each printed configuration, against the simulators. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import project from "../../deno.json" with { type: "json" };
import { print } from "../harness/print.ts";
import { ROOT } from "../harness/process.ts";
import { startWorld } from "../harness/world.ts";
import { type Assistant, ASSISTANTS } from "./assistants.ts";
import { conversation } from "./conversation.ts";
import { ScriptedModel } from "./model.ts";
import { VERSIONS } from "./packages.ts";
import { checkStrictMode } from "./strict_mode.ts";

const RUN_MS = 180_000;
const [packages = "", ...chosen] = Deno.args;

/** A new user's home folder, with a copy of Atelier whose `.env` names the simulators and no real key. */
class Home {
  readonly folder = Deno.makeTempDirSync();
  readonly atelier = join(this.folder, "atelier");

  constructor(settings: Record<string, string>) {
    for (const path of project.publish.include) {
      fs.cpSync(join(ROOT, path), join(this.atelier, path), { recursive: true });
    }
    this.write("atelier/.env", Object.entries(settings).map((pair) => pair.join("=")).join("\n"));
    fs.mkdirSync(join(this.folder, "work"));
    // Some assistants start a server without DENO_DIR.
    fs.mkdirSync(join(this.folder, ".cache"));
    fs.symlinkSync(Deno.env.get("DENO_DIR") ?? "", join(this.folder, ".cache/deno"));
  }

  write(path: string, text: string): void {
    fs.mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    fs.writeFileSync(join(this.folder, path), text);
  }

  /** Resolves to its stdout. Everything that it prints also goes to `output.log`. */
  async run(
    [command = "", ...args]: string[],
    env: Record<string, string> = {},
    folder = "work",
  ): Promise<string> {
    const child = spawn(command, args, {
      cwd: join(this.folder, folder),
      env: { ...env, HOME: this.folder, PATH: `${packages}/node_modules/.bin:${Deno.env.get("PATH")}` },
      stdio: ["ignore", "pipe", "pipe"],
      timeout: RUN_MS,
    });
    let stdout = "";
    child.stdout.on("data", (chunk) => stdout += chunk);
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => fs.appendFileSync(join(this.folder, "output.log"), chunk));
    }
    const [code, signal] = await once(child, "close");
    assert.equal(code, 0, `${command} ended with ${code ?? signal}`);
    return stdout;
  }

  /** Does what `atelier config` says: runs its command, or adds its text to the file that it names. */
  async configure(options: string[], files: Record<string, string>): Promise<void> {
    const command = [Deno.execPath(), "task", "-q", "atelier", "config", ...options, "--json"];
    const { text, where, language } = JSON.parse(await this.run(command, {}, "atelier"));
    for (const [path, own] of Object.entries(files)) this.write(path, own);
    if (language === "shell") {
      await this.run(["sh", "-c", text]);
      return;
    }
    const path = /~\/(\S+\w)/.exec(where)?.[1] ?? "";
    const own = files[path] ?? "";
    this.write(
      path,
      language === "json" ? JSON.stringify({ ...JSON.parse(own), ...JSON.parse(text) }) : `${own}\n${text}\n`,
    );
  }
}

async function trial(name: string, assistant: Assistant, transport: "HTTP" | "stdio"): Promise<boolean> {
  await using world = await startWorld();
  const accessKey = await world.accessKey();
  const home = new Home({ ...world.env, ATELIER_DATA_DIR: Deno.makeTempDirSync() });
  await using model = new ScriptedModel(assistant.dialect, conversation(world, accessKey));
  const label = `${name} ${VERSIONS[assistant.package]}, ${transport}`.padEnd(28);
  try {
    home.write("key.txt", accessKey);
    const remote = transport === "HTTP"
      ? ["--url", world.server.url, "--file", join(home.folder, "key.txt")]
      : [];
    await home.configure([name, ...remote], assistant.files?.(model.url) ?? {});
    await home.run(assistant.command, assistant.env(model.url));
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
for (const [name, assistant] of Object.entries(ASSISTANTS)) {
  if (isChosen(name)) {
    passed.push(await trial(name, assistant, "HTTP"), await trial(name, assistant, "stdio"));
  }
}
if (isChosen("openai-agents")) passed.push(await checkStrictMode(packages));
Deno.exit(passed.every(Boolean) ? 0 : 1);
