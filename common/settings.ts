import { homedir } from "node:os";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { z } from "zod";
import { Failure } from "./errors.ts";
import { isLoopback } from "./loopback.ts";
import { holdsVariable, isVariable, pathHoldsVariable } from "./unexpanded.ts";

export const TOOLSET_NAMES = ["studio", "pixellab", "seedream"] as const;
export type ToolsetName = typeof TOOLSET_NAMES[number];

/** Splits a list as people paste one: by commas, semicolons, spaces or lines, with or without quotes. */
export function splitList(text: string): string[] {
  return [...new Set(text.split(/[\s,;，；"'[\]]+/).filter(Boolean))];
}

const list = z.string().transform(splitList);
/** Copied keys come with typographic quotes, invisible characters, "Bearer", or the manual's `…` for one not given. */
const keys = z.string()
  .transform((text) => splitList(text.replace(/\p{Cf}/gu, "").replace(/[“”‘’…]|\bBearer\s/gi, " ")))
  .pipe(z.array(z.string().regex(/^[!-~]+$/, "holds a character that no key has. Copy the key again")));
const flag = z.stringbool({ error: "must be on or off" });
const secret = z.string().min(16, "must be at least 16 characters");
const url = z.url({ protocol: /^https?$/, error: "must be an http or https URL" })
  .transform((value) => value.replace(/\/+$/, ""));
const folder = z.string().transform((path) => resolve(path.replace(/^~(?=$|[\\/])/, homedir())));

function whole(min: number, max: number): z.ZodType<number, unknown> {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int(error).min(min, error).max(max, error);
}

/** A host name, or a whole URL pasted in its place. */
const host = z.string().transform((value, context) => {
  const parsed = URL.parse(value.includes("://") ? value : `https://${value}`);
  if (!parsed?.hostname || parsed.hostname.includes("*")) {
    context.addIssue("must be a host name such as mcp.example.com, with no wildcard");
    return z.NEVER;
  }
  if (!value.includes("://") && isLoopback(parsed.hostname)) parsed.protocol = "http:";
  return parsed;
});

const toolsets = z.string().toLowerCase().transform(splitList)
  .pipe(z.array(z.enum(TOOLSET_NAMES, `must name only ${TOOLSET_NAMES.join(", ")}`)).min(1));

const POLL_RANGE = "must be a number from 0.01 to 60";

/** Descriptions feed the settings reference. Variables without one are set by the platform. */
export const settingsSchema = z.object({
  PORT: whole(0, 65535).prefault("8080").describe("The port that HTTP listens on."),
  HOST: z.string().optional().describe(
    "The address to listen on: 127.0.0.1, or every interface on Deno Deploy.",
  ),
  PUBLIC_HOST: host.optional().describe("The public host name, used in links and OAuth documents."),
  ALLOWED_HOSTS: list.pipe(z.array(host)).default([]).describe(
    "Further host names to answer under, besides PUBLIC_HOST, loopback and the app's own Deploy hosts.",
  ),
  ATELIER_TRUST_PROXY: flag.prefault("off").describe(
    "Take a client's address, for rate limits, from the last X-Forwarded-For entry. Only behind a proxy that sets it.",
  ),
  ATELIER_TOOLSETS: toolsets.prefault(TOOLSET_NAMES.join(",")).describe("The toolsets to serve."),
  ATELIER_READ_ONLY: flag.prefault("off").describe("Serve only tools that change and spend nothing."),
  ATELIER_DATA_DIR: folder.default(() => envPaths("atelier", { suffix: "" }).data).describe(
    "Where the database, generated secrets and kept images live: the platform's per-user data folder.",
  ),
  ATELIER_DATABASE_URL: z.string().regex(/^postgres(ql)?:\/\//i, "must be a postgres:// URL").optional()
    .describe(
      "A PostgreSQL database to use in place of the file, as postgres://user:password@host/name. Add ?sslmode=verify-full for TLS.",
    ),
  ATELIER_KV_URL: url.optional().describe(
    "A KV Connect database to use in place of the file. Its token goes in DENO_KV_ACCESS_TOKEN.",
  ),
  ATELIER_SECRET: secret.optional().describe(
    "Seals keys and signs sessions and links. Generated into the data folder; required with any database but the file.",
  ),
  ATELIER_ADMIN_TOKEN: z.string().min(8, "must be at least 8 characters").optional().describe(
    "Opens the console and admin API. Generated into the data folder; required with any database but the file.",
  ),
  ATELIER_OUTPUT_DIR: folder.default(() => join(homedir(), "Pictures", "Atelier")).describe(
    "Where a stdio caller's images and exports are saved: Pictures/Atelier in the home folder.",
  ),
  ATELIER_BUCKET_URL: url.optional().describe(
    "An S3-compatible bucket for the library's files, in place of the data folder.",
  ),
  AWS_ACCESS_KEY_ID: z.string().optional().describe("The bucket's access key id."),
  AWS_SECRET_ACCESS_KEY: z.string().optional().describe("The bucket's secret key."),
  AWS_SESSION_TOKEN: z.string().optional().describe("The session token of temporary bucket credentials."),
  AWS_REGION: z.string().optional().describe("The bucket's region."),
  ATELIER_KEEP_DAYS: whole(0, 3650).prefault("30").describe(
    "Days that a Seedream image with no name or tag is kept. 0 keeps no files, and so refuses uploads, tilesets, pixel art and packs.",
  ),
  ATELIER_RATE_LIMIT: whole(0, 1e9).prefault("120").describe(
    "Tool calls a minute for each credential, or each address without one. 0 is no limit.",
  ),
  ATELIER_POLL_SECONDS: z.coerce.number({ error: POLL_RANGE }).min(0.01, POLL_RANGE).max(60, POLL_RANGE)
    .prefault("5").describe("Seconds between two looks at work that an upstream is drawing."),
  DREAMBOOTH_API_URL: url.prefault("https://dreamboothstudio.com").describe("Dreambooth Studio's origin."),
  PIXELLAB_API_KEYS: keys.default([]).describe("PixelLab keys for the pool, separated by commas."),
  MCP_UPSTREAM_URL: url.prefault("https://api.pixellab.ai/mcp").describe(
    "PixelLab's MCP URL. Its REST routes and downloads use the same origin.",
  ),
  ARK_API_KEY: keys.default([]).describe("One or more Ark keys for the pool, separated by commas."),
  ARK_BASE_URL: url.prefault("https://ark.cn-beijing.volces.com/api/v3").describe(
    "Ark's base URL, which sets the region. BytePlus is https://ark.ap-southeast.bytepluses.com/api/v3, and a subscription plan is https://ark.cn-beijing.volces.com/api/plan/v3.",
  ),
  ARK_MODEL: z.string().optional().describe(
    "The default image model: Seedream 5.0 flash, or one that the subscription plan covers.",
  ),
  ARK_VISION_MODEL: z.string().optional().describe(
    "The model behind describe_image: the region's Seed lite.",
  ),
  ARK_MAX_IMAGES: whole(1, 100).optional().describe(
    "The most images that one call may make. Unset, a call may ask for 15 by num_images, 50 by prompts, or 99 layers.",
  ),
  ATELIER_ENV_FILE: z.string().optional().describe(
    "Under Node, the file of settings to read in place of .env. A stdio server there reads no other.",
  ),
  DENO_CERT: z.string().optional().describe(
    "The full path of a PEM file of further root certificates to trust, as behind a company proxy.",
  ),
  DENO_TLS_CA_STORE: z.string().optional().describe(
    "With system, the operating system's root certificates are trusted in place of the built-in ones.",
  ),
  MCP_ENABLED: flag.prefault("on").describe("Off makes every MCP path answer 404."),
  MCP_SSE_RESPONSES: flag.prefault("off").describe("Answer every POST as an event stream."),
  MCP_STANDALONE_SSE: flag.prefault("off").describe("Allow the idle GET stream on /mcp."),
  MCP_DIAGNOSTICS: flag.prefault("off").describe("Add the session_info tool."),
  OPENAI_APPS_CHALLENGE: z.string().optional().describe(
    "The token served at /.well-known/openai-apps-challenge for directory verification.",
  ),
  DENO_DEPLOY: flag.prefault("off"),
  DENO_DEPLOY_APP_SLUG: z.string().optional(),
  DENO_DEPLOY_ORG_SLUG: z.string().optional(),
  DENO_KV_DEFAULT_PATH: z.string().optional(),
  DENO_KV_PATH_PREFIX: z.string().optional(),
  DENO_KV_REQUIRES_DISTRIBUTED_DATABASE: z.string().optional(),
});

export type Settings = z.infer<typeof settingsSchema>;

type Environment = Record<string, string | undefined>;

/** The part of a setting that is a real value. A secret may hold any characters, so all of it must be a variable. */
function withoutVariables(name: string, value: string): string {
  if (name.endsWith("_DIR")) return pathHoldsVariable(value) ? "" : value;
  if (/(SECRET|TOKEN|SECRET_ACCESS_KEY)$/.test(name)) return isVariable(value) ? "" : value;
  if (!/(KEYS?|HOSTS|TOOLSETS)$/.test(name)) return holdsVariable(value) ? "" : value;
  if (isVariable(value)) return "";
  const entries = splitList(value);
  return entries.some(holdsVariable) ? entries.filter((entry) => !holdsVariable(entry)).join(",") : value;
}

function givenSettings(env: Environment): { name: string; given: string; value: string }[] {
  return Object.entries(env).filter(([name]) => Object.hasOwn(settingsSchema.shape, name.trim()))
    .map(([name, text = ""]) => {
      const given = text.trim();
      return { name: name.trim(), given, value: withoutVariables(name.trim(), given) };
    });
}

/** A line for each setting in which a host has left a variable unexpanded. */
export function unexpandedSettings(env: Environment): string[] {
  return givenSettings(env).filter(({ given, value }) => given !== value)
    .map(({ name }) => `${name} holds a variable that was not expanded, which counts as unset.`);
}

/**
 * Reads the settings once. Empty means unset, and so does an unexpanded variable. The error names the setting and
 * never quotes its value.
 */
export function readSettings(env: Environment): Settings {
  const given = givenSettings(env).flatMap(({ name, value }) => value ? [[name, value]] : []);
  const parsed = settingsSchema.safeParse(Object.fromEntries(given));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => `${String(issue.path[0])} ${issue.message}.`);
  throw new Failure("bad_setting", [...new Set(problems)].join("\n"));
}
