import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { dirname, join } from "node:path";
import project from "../../deno.json" with { type: "json" };
import { ROOT } from "../harness/process.ts";

const RUN_MS = 180_000;

interface RunOptions {
  env?: Record<string, string>;
  folder?: string;
  /** Leaves stdin open, as a person at a terminal does. */
  isInteractive?: boolean;
  /** Told all that the command has printed so far, whenever there is more. */
  onOutput?(output: string): void;
}

/** A new user's home folder, with a copy of Atelier whose `.env` names the simulators and no real key. */
export class Home {
  readonly folder = Deno.makeTempDirSync();

  constructor(private packages: string, settings: Record<string, string>) {
    for (const path of project.publish.include) {
      fs.cpSync(join(ROOT, path), join(this.folder, "atelier", path), { recursive: true });
    }
    this.write("atelier/.env", Object.entries(settings).map((pair) => pair.join("=")).join("\n"));
    fs.mkdirSync(join(this.folder, "work"));
    // An assistant starts its server without DENO_DIR.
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
    { env, folder = "work", isInteractive, onOutput }: RunOptions = {},
  ): Promise<string> {
    const child = spawn(command, args, {
      cwd: join(this.folder, folder),
      env: { ...env, HOME: this.folder, PATH: `${this.packages}/node_modules/.bin:${Deno.env.get("PATH")}` },
      timeout: RUN_MS,
    });
    if (!isInteractive) child.stdin.end();
    let [stdout, output] = ["", ""];
    child.stdout.on("data", (chunk) => stdout += chunk);
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        fs.appendFileSync(join(this.folder, "output.log"), chunk);
        output += chunk;
        onOutput?.(output);
      });
    }
    const [code, signal] = await once(child, "close");
    assert.equal(code, 0, `${command} ended with ${code ?? signal}`);
    return stdout;
  }

  /** Does what `atelier config` says: runs its command, or adds its text to the file that it names. */
  async configure(options: string[]): Promise<void> {
    const command = [Deno.execPath(), "task", "-q", "atelier", "config", ...options, "--json"];
    const { text, where, language } = JSON.parse(await this.run(command, { folder: "atelier" }));
    if (language === "shell") {
      await this.run(["sh", "-c", text]);
      return;
    }
    const path = /~\/(\S+\w)/.exec(where)?.[1] ?? "";
    const own = fs.readFileSync(join(this.folder, path), "utf8");
    const isJson = language === "json";
    this.write(
      path,
      isJson ? JSON.stringify({ ...JSON.parse(own), ...JSON.parse(text) }) : `${own}\n${text}\n`,
    );
  }
}
