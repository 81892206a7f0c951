/** Checks a set-up from the settings outward. It makes free calls only, and changes no key's state. */
import process from "node:process";
import pLimit from "p-limit";
import { z } from "zod";
import { ArkClient } from "../clients/ark/client.ts";
import { send } from "../clients/http.ts";
import { PixelLabClient } from "../clients/pixellab/client.ts";
import { StudioClient } from "../clients/studio/client.ts";
import { fetchDocs } from "../clients/studio/docs.ts";
import { SECOND } from "../common/clock.ts";
import { expectedFailure, Failure } from "../common/errors.ts";
import { parseJson } from "../common/json.ts";
import { isLoopback } from "../common/loopback.ts";
import { envFileProblem } from "../common/runtime/env_file.ts";
import { readSettings, type ToolsetName, unexpandedSettings } from "../common/settings.ts";
import { CHECKS_AT_ONCE, keysOf } from "../core/admin/provider_keys.ts";
import type { ProviderKeyView } from "../core/admin/views.ts";
import { openFileStorage, whyNothingIsKept } from "../store/files/open.ts";
import type { KeyPool } from "../core/keys/pool.ts";
import type { App } from "../core/app.ts";
import { adminOf } from "../server/admin/admin_of.ts";
import { type Host, openApp } from "../server/app.ts";
import { type Output, plain } from "./output.ts";

interface Check {
  name: string;
  status: "ok" | "warning" | "failed";
  detail: string;
  fix?: string;
}

const ok = (name: string, detail: string): Check => ({ name, status: "ok", detail });
const warning = (name: string, detail: string, fix: string): Check => ({
  name,
  status: "warning",
  detail,
  fix,
});
const failed = (name: string, detail: string, fix: string): Check => ({
  name,
  status: "failed",
  detail,
  fix,
});

const AFTER_CERTIFICATE = "Settings go in .env. For a desktop client, then run: config CLIENT";

const healthReply = z.object({ hostAllowed: z.boolean() });

async function database({ db, settings, notReady }: App): Promise<Check> {
  if (notReady) return failed("database", "Nothing can be kept.", notReady);
  await db.set(["doctor"], true, SECOND);
  await db.delete(["doctor"]);
  const setting = (["ATELIER_DATABASE_URL", "ATELIER_KV_URL"] as const).find((name) => settings[name]);
  return ok("database", `Read and written, at ${setting ?? settings.ATELIER_DATA_DIR}.`);
}

function secret(app: App, keys: ProviderKeyView[]): Check {
  const locked = keys.filter(({ state }) => state === "locked").length;
  if (locked > 0) {
    const detail = `Another ATELIER_SECRET sealed ${locked} of the stored keys. Nothing was removed.`;
    return failed("secret", detail, "Restore the earlier secret, or add those keys again.");
  }
  return ok(
    "secret",
    app.secretChanged ? "It is new to the database, and opens every stored key." : "It matches the database.",
  );
}

function adminToken({ adminToken = "" }: App): Check {
  if (adminToken.length >= 16) return ok("admin token", "Set.");
  return warning(
    "admin token",
    "It is short enough to guess.",
    "Set ATELIER_ADMIN_TOKEN to 16 or more random characters.",
  );
}

async function hosts({ settings, clock }: App): Promise<Check> {
  const { HOST = "127.0.0.1", PUBLIC_HOST, ALLOWED_HOSTS, DENO_DEPLOY } = settings;
  const names = [PUBLIC_HOST ?? [], ALLOWED_HOSTS].flat().map(({ hostname }) => hostname);
  if (names.length === 0 && !DENO_DEPLOY && !isLoopback(HOST)) {
    const detail = `The server listens on ${HOST} but answers only under localhost.`;
    return warning("hosts", detail, "Put the name that clients use in PUBLIC_HOST.");
  }
  const allowed = ok("hosts", `The server answers under ${[...names, "localhost"].join(", ")}.`);
  if (!PUBLIC_HOST) return allowed;
  const request = {
    service: PUBLIC_HOST.origin,
    url: new URL("/health", PUBLIC_HOST),
    timeoutMs: 10 * SECOND,
  };
  const reply = await send(clock, request).catch(expectedFailure);
  if (reply instanceof Failure && reply.code === "certificate_untrusted") {
    return warning("hosts", reply.message, AFTER_CERTIFICATE);
  }
  const health = healthReply.safeParse(reply instanceof Failure ? undefined : parseJson(reply.text)).data;
  if (!health) {
    const fix = "Start the server. If it is running, check PUBLIC_HOST, its DNS record and the proxy.";
    return warning("hosts", `Atelier does not answer at ${PUBLIC_HOST.origin}.`, fix);
  }
  if (health.hostAllowed) return allowed;
  const fix = "Make the proxy pass on the Host header, and restart the server with these settings.";
  return failed("hosts", `The server at ${PUBLIC_HOST.origin} refuses the host name that reaches it.`, fix);
}

async function bucket({ settings, clock }: App): Promise<Check> {
  const read = await openFileStorage(settings, clock).get("doctor").catch(expectedFailure);
  if (!(read instanceof Failure)) return ok("bucket", "It answers to these credentials.");
  return failed("bucket", read.message, "Allow the credentials to list, read, write and delete there.");
}

function keptImages(app: App): (Check | Promise<Check>)[] {
  const { ATELIER_TOOLSETS, ATELIER_BUCKET_URL } = app.settings;
  const reason = ATELIER_TOOLSETS.some((name) => name !== "studio") && whyNothingIsKept(app.settings);
  if (!reason) return ATELIER_BUCKET_URL ? [bucket(app)] : [];
  const detail =
    `Remote callers' images last only as long as Ark's own links, and uploads, tilesets, pixel art and packs are refused. ${reason}`;
  return [warning("kept images", detail, "To keep them, change that setting.")];
}

const UPSTREAMS: Record<ToolsetName, { setting: string; reach(app: App): Promise<unknown> }> = {
  studio: {
    setting: "DREAMBOOTH_API_URL",
    reach: ({ settings, clock }) =>
      fetchDocs(new StudioClient({ origin: settings.DREAMBOOTH_API_URL, clock }), "en"),
  },
  pixellab: {
    setting: "MCP_UPSTREAM_URL",
    reach: ({ settings, clock }) =>
      new PixelLabClient({ mcpUrl: settings.MCP_UPSTREAM_URL, clock }).balance(""),
  },
  seedream: {
    setting: "ARK_BASE_URL",
    reach: ({ settings, clock }) => new ArkClient({ baseUrl: settings.ARK_BASE_URL, clock }).checkKey(""),
  },
};

/** No credential is sent, so being asked for one also shows that the upstream is there. */
async function upstream(app: App, toolset: ToolsetName): Promise<Check> {
  const { setting, reach } = UPSTREAMS[toolset];
  const reply = await reach(app).catch(expectedFailure);
  if (!(reply instanceof Failure) || reply.status === 401) return ok(toolset, `${setting} answers.`);
  if (reply.code === "certificate_untrusted") return failed(toolset, reply.message, AFTER_CERTIFICATE);
  return failed(toolset, reply.message, `Check ${setting}, and this machine's network or HTTPS_PROXY.`);
}

async function providerKey(pool: KeyPool, key: ProviderKeyView): Promise<Check> {
  const { id, state } = key;
  const { label, setting, classify, probe } = pool.provider;
  const name = `${label} key ${key.masked}`;
  const removal = key.source === "settings" ? `take it out of ${setting.name}` : `run: keys remove ${id}`;
  if (state === "locked") return failed(name, "It does not open.", "See the secret, above.");
  if (key.disabledReason === "admin") {
    return warning(name, "It is disabled.", `To use it, run: keys enable ${id}`);
  }
  if (key.disabledReason === "rejected") {
    return failed(
      name,
      `${label} rejected it.`,
      `If that is cured, run: keys refresh ${id}. If not, ${removal}`,
    );
  }
  const balance = await probe((await pool.keyOfWork(id)).secret).catch(expectedFailure);
  if (balance instanceof Failure) {
    const isBad = classify(balance)?.kind === "rejected";
    return failed(
      name,
      balance.message,
      isBad ? `Replace it, and ${removal}` : `Run doctor again once ${label} answers.`,
    );
  }
  if (balance ? balance.generations <= 0 && balance.credits <= 0 : state === "empty") {
    return warning(name, "It has no quota left.", `Add quota at ${label}, then run: keys refresh ${id}`);
  }
  if (state === "retired") {
    return warning(
      name,
      `It is no longer in ${setting.name}.`,
      `Once its resources are not needed, run: keys remove ${id}`,
    );
  }
  return ok(
    name,
    balance ? `${balance.generations} generations and $${balance.credits.toFixed(2)} left.` : "Accepted.",
  );
}

async function examine(app: App): Promise<Check[]> {
  const admin = adminOf(app, "command");
  const limit = pLimit(CHECKS_AT_ONCE);
  const stored = await database(app);
  const pools = await Promise.all(
    admin.pools.map(async (pool) => ({ pool, keys: await keysOf(admin, pool) })),
  );
  return await Promise.all([
    stored,
    secret(app, pools.flatMap(({ keys }) => keys)),
    adminToken(app),
    hosts(app),
    ...keptImages(app),
    ...app.settings.ATELIER_TOOLSETS.map((toolset) => upstream(app, toolset)),
    ...pools.flatMap(({ pool, keys }): (Check | Promise<Check>)[] => {
      const { name, label, setting } = pool.provider;
      if (keys.length > 0) return keys.map((key) => limit(providerKey, pool, key));
      return [warning(`${label} keys`, "There are none.", `Set ${setting.name}, or run: keys add ${name}`)];
    }),
  ]);
}

async function runChecks(): Promise<Check[]> {
  let app: Host | undefined;
  try {
    app = await openApp(readSettings(process.env), "stdio", { log() {} });
    return [ok("settings", "Valid."), ...await examine(app)];
  } catch (error) {
    if (error instanceof Failure && error.code === "bad_setting") {
      return error.message.split("\n").map((line) =>
        failed("settings", line, "Correct it in the environment or .env.")
      );
    }
    const fix = "Check ATELIER_DATA_DIR, ATELIER_DATABASE_URL, or ATELIER_KV_URL and DENO_KV_ACCESS_TOKEN.";
    return [
      ok("settings", "Valid."),
      failed("database", error instanceof Error ? error.message : String(error), fix),
    ];
  } finally {
    await app?.close();
  }
}

/** One of the two names is plural, so they are easy to mix up. */
const MISTAKEN_NAMES = { PIXELLAB_API_KEY: "PIXELLAB_API_KEYS", ARK_API_KEYS: "ARK_API_KEY" };

export async function doctor(): Promise<Output> {
  const ignored = unexpandedSettings(process.env)
    .map((line) => warning("settings", line, "Write the value out. A folder may start with ~."));
  const mistaken = Object.entries(MISTAKEN_NAMES)
    .filter(([wrong, right]) => process.env[wrong] && !process.env[right])
    .map(([wrong, right]) => warning("settings", `${wrong} is not read.`, `Rename it to ${right}.`));
  const problem = envFileProblem();
  const unread = problem
    ? [
      warning(
        "settings",
        problem,
        "Save it as UTF-8, with LF or CRLF line endings, where this user can read it.",
      ),
    ]
    : [];
  const checks = [...unread, ...ignored, ...mistaken, ...await runChecks()];
  const hasFailure = checks.some(({ status }) => status === "failed");
  const lines = checks.map(({ name, status, detail, fix }) =>
    `${status.padEnd(8)}${name}: ${plain(detail)}${fix ? `\n${" ".repeat(8)}Fix: ${fix}` : ""}`
  );
  return { json: { ok: !hasFailure, checks }, text: lines.join("\n"), failed: hasFailure };
}
