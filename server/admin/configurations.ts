/** How each client is told about this server, for the console and the `config` command alike. */
import type { Settings } from "../../common/settings.ts";
import type { KeyWithToken } from "../../core/admin/access_keys.ts";
import type { Configuration, IssuedKeyView } from "../../core/admin/views.ts";
import { NAME } from "../version.ts";

export type ClientName = Configuration["client"];

export interface Remote {
  url: string;
  /** Without one the client signs in by OAuth. */
  token?: string;
}

export interface Local {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

interface Client extends Omit<Configuration, "client" | "text"> {
  remote(server: Remote): string;
  local(server: Local): string;
}

function json(value: unknown): string {
  return JSON.stringify(value, null, 2);
}

function shell(words: string[]): string {
  const quote = (word: string): string => {
    if (/^[\w@%+=:,./-]+$/.test(word)) return word;
    // Double quotes also work in Windows shells, so they are used wherever they are enough.
    return /["$`!]|\\(\\|$)/.test(word) ? `'${word.replaceAll("'", `'\\''`)}'` : `"${word}"`;
  };
  return words.map(quote).join(" ");
}

/** JSON's strings and arrays are also TOML's. */
function codexTable(entries: Record<string, string | string[] | Record<string, string> | undefined>): string {
  const pair = ([name, value]: [string, unknown]): string => `${name} = ${JSON.stringify(value)}`;
  const lines = Object.entries(entries).flatMap(([name, value]) => {
    if (value === undefined) return [];
    if (typeof value === "string" || Array.isArray(value)) return pair([name, value]);
    return `${name} = { ${Object.entries(value).map(pair).join(", ")} }`;
  });
  return [`[mcp_servers.${NAME}]`, ...lines].join("\n");
}

/** Not `Authorization`: Claude Code cannot sign in while its configuration sets that. */
function headers({ token }: Remote): Record<string, string> | undefined {
  return token ? { "X-Api-Key": token } : undefined;
}

/** The file takes only commands, so a bridge carries a remote server. The key stays out of the arguments. */
function bridged({ url, token }: Remote): Local {
  return {
    command: "npx",
    args: [
      "-y",
      "mcp-remote",
      url,
      ...url.startsWith("http:") ? ["--allow-http"] : [],
      ...token ? ["--header", "X-Api-Key:${ATELIER_ACCESS_KEY}"] : [],
    ],
    env: token ? { ATELIER_ACCESS_KEY: token } : undefined,
  };
}

const claudeAdd = ["claude", "mcp", "add", "--scope", "user"];
const mcpServers = (server: object): string => json({ mcpServers: { [NAME]: server } });
const vsCode = (server: object): string => json({ servers: { [NAME]: server } });
const openCode = (server: object): string => json({ mcp: { [NAME]: server } });

const CLIENTS: Record<ClientName, Client> = {
  "claude-code": {
    label: "Claude Code",
    where: "Run this in a terminal.",
    language: "shell",
    remote: ({ url, token }) =>
      shell([
        ...claudeAdd,
        ...["--transport", "http", NAME, url],
        ...token ? ["--header", `X-Api-Key: ${token}`] : [],
      ]),
    local: ({ command, args, env = {} }) =>
      shell([
        ...claudeAdd,
        ...Object.entries(env).flatMap(([name, value]) => ["--env", `${name}=${value}`]),
        ...["--transport", "stdio", NAME, "--", command, ...args],
      ]),
  },
  "claude-desktop": {
    label: "Claude Desktop",
    where: "Add this to claude_desktop_config.json (Settings, Developer, Edit Config), then restart Claude.",
    language: "json",
    remote: (server) => mcpServers(bridged(server)),
    local: mcpServers,
  },
  cursor: {
    label: "Cursor",
    where: "Add this to ~/.cursor/mcp.json.",
    language: "json",
    remote: (server) => mcpServers({ url: server.url, headers: headers(server) }),
    local: mcpServers,
  },
  vscode: {
    label: "VS Code",
    where: 'Add this to the mcp.json that the command "MCP: Open User Configuration" opens.',
    language: "json",
    remote: (server) => vsCode({ type: "http", url: server.url, headers: headers(server) }),
    local: (server) => vsCode({ type: "stdio", ...server }),
  },
  codex: {
    label: "Codex",
    where: "Add this to ~/.codex/config.toml.",
    language: "toml",
    remote: (server) => codexTable({ url: server.url, http_headers: headers(server) }),
    local: (server) => codexTable({ ...server }),
  },
  opencode: {
    label: "OpenCode",
    where: "Add this to ~/.config/opencode/opencode.json.",
    language: "json",
    remote: (server) => openCode({ type: "remote", url: server.url, headers: headers(server) }),
    local: ({ command, args, env }) =>
      openCode({ type: "local", command: [command, ...args], environment: env }),
  },
  gemini: {
    label: "Gemini CLI",
    where: "Add this to ~/.gemini/settings.json.",
    language: "json",
    remote: (server) => mcpServers({ httpUrl: server.url, headers: headers(server) }),
    local: mcpServers,
  },
};

export const CLIENT_NAMES = Object.keys(CLIENTS).filter((name): name is ClientName => name in CLIENTS);

export function configuration(client: ClientName, server: Remote | Local): Configuration {
  const { remote, local, ...about } = CLIENTS[client];
  return { client, ...about, text: "url" in server ? remote(server) : local(server) };
}

/** A key is pointed at the endpoint that lists all that it can call, and nothing else. */
export function withConfigurations(key: KeyWithToken, origin: string, settings: Settings): IssuedKeyView {
  const served = key.toolsets.filter((name) => settings.ATELIER_TOOLSETS.includes(name));
  const url = `${origin}/mcp${served.length > 1 ? "/art" : served.map((name) => `/${name}`).join("")}`;
  return {
    ...key,
    url,
    configurations: CLIENT_NAMES.map((client) => configuration(client, { url, token: key.token })),
  };
}
