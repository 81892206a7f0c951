import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { IS_DENO } from "../../common/runtime/deno.ts";
import { bundleEntry } from "../../common/runtime/launch.ts";
import type { Launch, Loose } from "./client.ts";

const MAX_LOG_CHARACTERS = 5_000_000;

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** What a child needs of this environment to find Deno's cache, and none of the developer's own settings. */
export function baseEnv(): Record<string, string> {
  const kept = /^(PATH|HOME|USERPROFILE|SYSTEMROOT|LOCALAPPDATA|XDG_CACHE_HOME|DENO_DIR|TMPDIR)$/i;
  return {
    ...Object.fromEntries(
      Object.entries(process.env).flatMap(([name, value = ""]) => kept.test(name) ? [[name, value]] : []),
    ),
    NO_COLOR: "1",
  };
}

/** Runs a module of this project under the server's own permission set. */
export function launch(module: string, args: string[], env: Record<string, string>): Launch {
  return {
    command: Deno.execPath(),
    args: ["run", "-P=atelier", "--no-prompt", `--config=${ROOT}deno.json`, ROOT + module, ...args],
    env: { ...baseEnv(), ...env },
  };
}

/** Runs `main.ts` as a person would. */
export async function atelier(
  env: Record<string, string>,
  line: string,
  stdin = "",
): Promise<{ code: number | null; stdout: string; stderr: string; json(): Loose }> {
  const { command, args, env: whole } = launch("main.ts", line.split(" "), env);
  const child = spawn(command, args, { env: whole });
  child.stdin.end(stdin);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "exit"),
  ]);
  return { code, stdout, stderr, json: (): Loose => JSON.parse(stdout) };
}

/** Atelier itself: from the source, or under Node the packed build that this code is part of. */
export function launchAtelier(args: string[], env: Record<string, string>): Launch {
  if (IS_DENO) return launch("main.ts", args, env);
  return { command: process.execPath, args: [bundleEntry(), ...args], env: { ...baseEnv(), ...env } };
}

export interface ServerProcess {
  url: string;
  pid: number;
  /** Everything it has written to stderr so far. */
  stderr(): string;
  /** Sends a signal, SIGKILL by default, and resolves with the exit code once the process has gone. */
  kill(signal?: "SIGKILL" | "SIGINT" | "SIGTERM"): Promise<number>;
}

/** Starts an HTTP server process and waits until it listens. */
export async function spawnServer({ command, args, env, cwd }: Launch): Promise<ServerProcess> {
  const stdio = { stdin: "null", stdout: "null", stderr: "piped" } as const;
  const child = new Deno.Command(command, { args, env, cwd, clearEnv: true, ...stdio }).spawn();
  const listening = Promise.withResolvers<string>();
  let stderr = "";
  let url: string | undefined;
  let hasExited = false;
  const exited = (async () => {
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      // A benchmark logs far more than any test reads.
      if (stderr.length > MAX_LOG_CHARACTERS) continue;
      stderr += text;
      url ??= stderr.match(/listening on (\S+)\n/)?.[1];
      if (url) listening.resolve(url);
    }
    hasExited = true;
    listening.reject(new Error(`The server did not start:\n${stderr}`));
    return (await child.status).code;
  })();
  const kill = (signal: Deno.Signal = "SIGKILL") => {
    if (!hasExited) child.kill(signal);
    return exited;
  };
  return { url: await listening.promise, pid: child.pid, stderr: () => stderr, kill };
}
