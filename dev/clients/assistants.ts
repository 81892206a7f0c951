/** How each assistant is run without an account. What concerns Atelier comes only from its printed configuration. */
import type { ClientName } from "../../server/admin/configurations.ts";
import { anthropic, type Dialect, gemini, responses } from "./dialects.ts";
import type { VERSIONS } from "./packages.ts";

export interface Assistant {
  package: keyof typeof VERSIONS;
  dialect: Dialect;
  /** Its own settings, by path in the home folder. A printed configuration is added to them. */
  files?(modelUrl: string): Record<string, string>;
  env(modelUrl: string): Record<string, string>;
  command: string[];
  /** A shell line that adds the bare `$ATELIER_URL` and signs in, printing the link to open. */
  signIn?: string;
}

const PROMPT = "Show me my credits, a sprite and a picture.";
const MADE_UP_KEY = "not-a-real-key";

export const ASSISTANTS = {
  "claude-code": {
    package: "@anthropic-ai/claude-code",
    dialect: anthropic,
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: MADE_UP_KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      // Otherwise the model is given names alone, and has to look each tool up.
      ENABLE_TOOL_SEARCH: "false",
      // A first start compiles the server, which takes longer than a first turn waits.
      CLAUDE_CODE_MCP_STARTUP_WAIT_MS: "60000",
    }),
    command: ["claude", "--print", PROMPT, "--allowedTools", "mcp__atelier"],
    signIn: "claude mcp add --scope user --transport http atelier $ATELIER_URL && claude mcp login atelier",
  },
  codex: {
    package: "@openai/codex",
    dialect: responses,
    files: (url) => ({
      ".codex/config.toml": [
        'model = "gpt-5"',
        'model_provider = "scripted"',
        "[model_providers.scripted]",
        'name = "Scripted"',
        `base_url = "${url}/v1"`,
        'env_key = "SCRIPTED_KEY"',
      ].join("\n"),
    }),
    env: () => ({ SCRIPTED_KEY: MADE_UP_KEY }),
    command: [
      ...["codex", "exec", "--skip-git-repo-check"],
      // As for Claude Code, the first turn must wait for the server.
      ...["--config", "mcp_servers.atelier.required=true"],
      ...["--config", 'mcp_servers.atelier.default_tools_approval_mode="approve"', PROMPT],
    ],
    signIn: "codex mcp add atelier --url $ATELIER_URL",
  },
  opencode: {
    package: "opencode-ai",
    dialect: anthropic,
    files: (url) => ({
      ".config/opencode/opencode.json": JSON.stringify({
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: MADE_UP_KEY } } },
      }),
    }),
    env: () => ({
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      npm_config_offline: "true",
    }),
    command: ["opencode", "run", "--model", "anthropic/claude-sonnet-4-5", PROMPT],
  },
  gemini: {
    package: "@google/gemini-cli",
    dialect: gemini,
    files: () => ({
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
      }),
    }),
    env: (url) => ({
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: MADE_UP_KEY,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    }),
    command: ["gemini", "--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt", PROMPT],
  },
} satisfies Partial<Record<ClientName, Assistant>>;
