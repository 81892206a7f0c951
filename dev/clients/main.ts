/**
 * `deno task clients [name…]`: installs the real assistants, then tries them in namespaces of their own. There they
 * have loopback alone and none of this environment, and whatever they start ends with them. Linux only.
 */
import { dirname, join } from "node:path";
import { ROOT } from "../harness/process.ts";
import { installPackages } from "./packages.ts";

async function output(command: string, ...args: string[]): Promise<string> {
  const { stdout } = await new Deno.Command(command, { args, cwd: ROOT, stderr: "inherit" }).output();
  return new TextDecoder().decode(stdout).trim();
}

const packages = await installPackages();
const trials = join(ROOT, "dev/clients/trials.ts");
// Nothing can be downloaded inside.
await output(Deno.execPath(), "install", "-q", "--frozen");
const { denoDir } = JSON.parse(await output(Deno.execPath(), "info", "--json"));
const node = await output("node", "--print", "process.execPath");
const home = await Deno.makeTempDir({ prefix: "atelier-clients-" });

const { code } = await new Deno.Command("unshare", {
  args: [
    ...["--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"],
    ...["sh", "-c", 'ip link set lo up && "$@"', "sh"],
    ...[Deno.execPath(), "run", "-q", "-P=tests", "--cached-only", trials, packages, ...Deno.args],
  ],
  cwd: ROOT,
  clearEnv: true,
  env: {
    PATH: [dirname(node), "/usr/bin", "/bin", "/usr/sbin", "/sbin"].join(":"),
    HOME: home,
    TMPDIR: home,
    DENO_DIR: denoDir,
  },
}).spawn().status;

if (code === 0) await Deno.remove(home, { recursive: true });
Deno.exit(code);
