/** The commands that run one operation from `store/admin/` on the database that the settings name. */
import { Failure } from "../common/errors.ts";
import { secretChanged } from "../common/secrets.ts";
import { readSettings, type Settings } from "../common/settings.ts";
import * as accessKeys from "../core/admin/access_keys.ts";
import type { Admin } from "../core/admin/admin.ts";
import * as grants from "../core/admin/grants.ts";
import { fields, parseInput, providerName } from "../core/admin/input.ts";
import * as providerKeys from "../core/admin/provider_keys.ts";
import * as reports from "../core/admin/reports.ts";
import type { PageOf, ProviderKeyView } from "../core/admin/views.ts";
import { adminOf } from "../server/admin/admin_of.ts";
import { withConfigurations } from "../server/admin/configurations.ts";
import { openApp } from "../server/app.ts";
import type { CommandLine, CommandName } from "./command_line.ts";
import { clientNamed, serverOrigin } from "./config.ts";
import { type Output, plain } from "./output.ts";
import { readSecrets } from "./secret_input.ts";
import * as tables from "./tables.ts";

type Managing = Exclude<CommandName, "config" | "doctor">;
type Context = CommandLine & { admin: Admin; settings: Settings };

const OTHER_SECRET =
  "The database was last used with another ATELIER_SECRET. A server that still has that one cannot open these keys.";

/** The options that stand for an operation's fields, so that an error names what was typed. */
const OPTION_OF_FIELD: Record<string, string> = {
  "dailyLimits.pixellab": "--pixellab-limit",
  "dailyLimits.ark": "--ark-limit",
  expiresAt: "--expires",
  expiresInDays: "--expires",
};

function listed<T>(page: PageOf<T>, show: (items: T[]) => string, ifEmpty: string): Output {
  if (page.items.length === 0 && !page.cursor) return { json: page, text: "", note: ifEmpty };
  return { json: page, text: show(page.items), note: page.cursor && `For more, add --cursor=${page.cursor}` };
}

async function everyPage<T>(
  list: (input: object) => Promise<PageOf<T>>,
  cursor?: string,
): Promise<PageOf<T>> {
  const page = await list({ limit: 500, cursor });
  return { items: [...page.items, ...page.cursor ? (await everyPage(list, page.cursor)).items : []] };
}

function oneKey(key: ProviderKeyView): Output {
  return { json: key, text: tables.providerKeys([key]) };
}

/** The client's name is checked first, so that a slip in it does not cost a token that was never shown. */
async function issued(
  { options, settings }: Context,
  issue: () => Promise<accessKeys.KeyWithToken>,
): Promise<Output> {
  const client = options.client === undefined ? undefined : clientNamed(options.client);
  const key = withConfigurations(await issue(), serverOrigin(settings), settings);
  const wanted = key.configurations.find((made) => made.client === client);
  const about = `Access key ${key.id} (${
    plain(key.name)
  }), workspace ${key.workspace}. Its token is shown only now.`;
  return { json: key, text: wanted?.text ?? key.token, note: `${about} ${wanted?.where ?? ""}`.trim() };
}

const HANDLERS: Record<Managing, (context: Context) => Promise<Output>> = {
  async "keys list"({ admin, subject: provider }) {
    const keys = await everyPage((page) => providerKeys.list(admin, { ...page, provider }));
    const output = listed(keys, tables.providerKeys, "No provider key yet. Add some with: keys add PROVIDER");
    return keys.items.some(({ state }) => state === "locked")
      ? { ...output, note: secretChanged().message }
      : output;
  },
  async "keys add"({ admin, subject, options }) {
    // Checked before a person is asked to paste anything.
    const { provider } = parseInput(fields({ provider: providerName }), { provider: subject });
    const json = await providerKeys.add(admin, { provider, keys: [await readSecrets(options.file)] });
    const failed = json.results.some(({ outcome }) => outcome === "rejected");
    return {
      json,
      text: tables.addedKeys(json.results),
      note: admin.secretChanged ? OTHER_SECRET : undefined,
      failed,
    };
  },
  async "keys health"({ admin }) {
    const json = await providerKeys.health(admin);
    return { json, text: tables.pools(json.providers) };
  },
  async "keys refresh"({ admin, subject }) {
    const key = await providerKeys.refresh(admin, subject);
    return { ...oneKey(key), failed: key.disabledReason === "rejected" };
  },
  "keys disable": ({ admin, subject }) => providerKeys.setEnabled(admin, subject, false).then(oneKey),
  "keys enable": ({ admin, subject }) => providerKeys.setEnabled(admin, subject, true).then(oneKey),
  async "keys remove"({ admin, subject, options }) {
    const json = await providerKeys.remove(admin, subject, options.force ?? false);
    return { json, text: `Removed ${json.id}. Resources that depend on it: ${json.resources}.` };
  },

  async "access-keys list"({ admin }) {
    const keys = await everyPage((page) => accessKeys.list(admin, page));
    keys.items.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
    return listed(keys, tables.accessKeys, "No access key yet. Make one with: access-keys create NAME");
  },
  "access-keys create"(context) {
    const { workspace, toolsets, expires, "pixellab-limit": pixellab, "ark-limit": ark } = context.options;
    const expiry = /^\d+d?$/.test(expires ?? "")
      ? { expiresInDays: parseInt(expires ?? "") }
      : { expiresAt: expires };
    const input = { name: context.subject, workspace, toolsets, dailyLimits: { pixellab, ark }, ...expiry };
    return issued(context, () => accessKeys.create(context.admin, input));
  },
  "access-keys rotate": (context) => issued(context, () => accessKeys.rotate(context.admin, context.subject)),
  async "access-keys revoke"({ admin, subject }) {
    const key = await accessKeys.revoke(admin, subject);
    return { json: key, text: tables.accessKeys([key]) };
  },

  "grants list": async ({ admin }) =>
    listed(await everyPage((page) => grants.list(admin, page)), tables.grants, "No client has signed in."),
  "grants revoke": async ({ admin, subject }) => ({
    json: await grants.revoke(admin, subject),
    text: `Ended ${subject}.`,
  }),

  jobs: async ({ admin, options: { open, limit, cursor } }) =>
    listed(await reports.jobs(admin, { open: open && "true", limit, cursor }), tables.jobs, "No jobs."),
  usage: async ({ admin, options: { days, limit, cursor } }) =>
    listed(
      await reports.usage(admin, { days, limit, cursor }),
      tables.usage,
      "Nothing was spent in that time.",
    ),
  audit: async ({ admin, options: { limit, cursor } }) =>
    listed(await reports.auditTrail(admin, { limit, cursor }), tables.audit, "Nothing has been changed yet."),
};

export async function manage(command: Managing, line: CommandLine): Promise<Output> {
  const settings = readSettings(Deno.env.toObject());
  const app = await openApp(settings, "stdio", { log() {} });
  try {
    if (app.notReady) throw new Failure("not_configured", app.notReady);
    return await HANDLERS[command]({ ...line, settings, admin: adminOf(app, "command") });
  } catch (error) {
    const { code, message } = providerKeys.expectedFailure(error);
    throw new Failure(code, message.replace(/[\w.]+(?= must )/g, (field) => OPTION_OF_FIELD[field] ?? field));
  } finally {
    await app.close();
  }
}
