import { resolve } from "node:path";
import process from "node:process";
import { invalidArgument } from "../common/errors.ts";
import { stdioLaunch } from "../common/runtime/launch.ts";
import { isLoopback } from "../common/loopback.ts";
import { readSettings, type Settings } from "../common/settings.ts";
import {
  CLIENT_NAMES,
  type ClientName,
  configuration,
  type Local,
  type Remote,
} from "../server/admin/configurations.ts";
import type { Output } from "./output.ts";
import { readSecrets } from "./secret_input.ts";

const PLACEHOLDER = "YOUR_ACCESS_KEY";

interface Options {
  remote?: boolean;
  url?: string;
  file?: string;
}

/** Takes "VS Code" and "claude_code" too. */
export function clientNamed(given: string): ClientName {
  const letters = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, "");
  const client = CLIENT_NAMES.find((name) => letters(name) === letters(given));
  if (!client) throw invalidArgument(`The client must be one of ${CLIENT_NAMES.join(", ")}.`);
  return client;
}

/** Where a server with these settings is reached. */
export function serverOrigin({ PUBLIC_HOST, PORT }: Settings): string {
  return PUBLIC_HOST?.origin ?? `http://127.0.0.1:${PORT}`;
}

function localServer(settings: Settings): Local {
  const carried = Object.entries({
    ATELIER_DATA_DIR: process.env.ATELIER_DATA_DIR && settings.ATELIER_DATA_DIR,
    DENO_CERT: settings.DENO_CERT && resolve(settings.DENO_CERT),
    DENO_TLS_CA_STORE: settings.DENO_TLS_CA_STORE,
  }).flatMap(([name, value]) => value ? [[name, value] as const] : []);
  const launch = stdioLaunch();
  return carried.length > 0 ? { ...launch, env: { ...launch.env, ...Object.fromEntries(carried) } } : launch;
}

function endpointUrl(given: string): URL {
  const hasScheme = given.includes("://");
  const url = URL.parse(hasScheme ? given : `https://${given}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw invalidArgument("--url must be the server's address, such as https://mcp.example.com.");
  }
  if (!hasScheme && isLoopback(url.hostname)) url.protocol = "http:";
  if (url.pathname === "/") url.pathname = "/mcp";
  return url;
}

async function remoteServer(settings: Settings, { url: given, file }: Options): Promise<Remote> {
  const { href: url, pathname } = endpointUrl(given?.trim() ?? serverOrigin(settings));
  if (file === undefined) return { url, token: pathname.startsWith("/mcp/studio") ? undefined : PLACEHOLDER };
  const token = (await readSecrets(file)).match(/plmcp_[\w-]+/)?.[0];
  if (!token) throw invalidArgument("No access key was found in --file. One starts with plmcp_.");
  return { url, token };
}

export async function config(clientName: string, options: Options): Promise<Output> {
  const client = clientNamed(clientName);
  const settings = readSettings(process.env);
  const isRemote = options.remote || options.url !== undefined || options.file !== undefined;
  const made = configuration(
    client,
    isRemote ? await remoteServer(settings, options) : localServer(settings),
  );
  const fillIn = made.text.includes(PLACEHOLDER) ? ` First replace ${PLACEHOLDER} with an access key.` : "";
  const isCached = !isRemote && /[\\/]_npx[\\/]/.test(stdioLaunch().args.join());
  const keep = isCached ? " It names a copy in npx's cache: for one that lasts, use `npm install -g`." : "";
  return { json: made, text: made.text, note: made.where + fillIn + keep };
}
