import type { Command } from "commander";
import type { KeyWithToken } from "../../core/admin/access_keys.ts";
import type { AccessKeyView } from "../../core/admin/views.ts";
import type { App } from "../../core/app.ts";
import { withConfigurations } from "../../server/admin/configurations.ts";
import { everyPage, listed, usingOperations } from "../admin.ts";
import { type AddCommands, commandGroup } from "../command.ts";
import { type Output, plain } from "../output.ts";
import * as tables from "../tables.ts";

interface KeyOptions {
  name?: string;
  workspace?: string;
  toolsets?: string;
  expires?: string;
  pixellabLimit?: string;
  arkLimit?: string;
  pixellabMonthlyLimit?: string;
  arkMonthlyLimit?: string;
  client?: string;
}

const withKeys = usingOperations(() => import("../../core/admin/access_keys.ts"));

/** The client's name is checked first, so that a slip in it does not cost a token that was never shown. */
async function issued(
  { settings }: App,
  clientName: string | undefined,
  issue: () => Promise<KeyWithToken>,
): Promise<Output> {
  const { clientNamed, serverOrigin } = await import("../config.ts");
  const client = clientName === undefined ? undefined : clientNamed(clientName);
  const key = withConfigurations(await issue(), serverOrigin(settings), settings);
  const wanted = key.configurations.find((made) => made.client === client);
  const name = plain(key.name);
  const about = `Access key ${key.id} (${name}), workspace ${key.workspace}. Its token is shown only now.`;
  return { json: key, text: wanted?.text ?? key.token, note: `${about} ${wanted?.where ?? ""}`.trim() };
}

function list(): Promise<Output> {
  return withKeys(async (keys, admin) => {
    const found = await everyPage((page) => keys.list(admin, page));
    found.items.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
    return listed(found, tables.accessKeys, "No access key yet. Make one with: access-keys create NAME");
  });
}

/** `none` and `never` remove a limit or the expiry. */
function orNull(value: string | undefined): string | null | undefined {
  return /^\s*(none|never)\s*$/i.test(value ?? "") ? null : value;
}

function limitsOf(pixellab: string | undefined, ark: string | undefined): object | undefined {
  return pixellab || ark ? { pixellab: orNull(pixellab), ark: orNull(ark) } : undefined;
}

function termsOf(options: KeyOptions): object {
  const { name, workspace, toolsets, expires } = options;
  return {
    name,
    workspace,
    toolsets,
    dailyLimits: limitsOf(options.pixellabLimit, options.arkLimit),
    monthlyLimits: limitsOf(options.pixellabMonthlyLimit, options.arkMonthlyLimit),
    ...expires && /^\d+d?$/.test(expires)
      ? { expiresInDays: parseInt(expires) }
      : { expiresAt: orNull(expires) },
  };
}

function withTerms(command: Command): Command {
  return command
    .option("--workspace <NAME>")
    .option("--toolsets <LIST>")
    .option("--expires <DATE|DAYS>")
    .option("--pixellab-limit <N>")
    .option("--ark-limit <N>")
    .option("--pixellab-monthly-limit <N>")
    .option("--ark-monthly-limit <N>");
}

function create(options: KeyOptions): Promise<Output> {
  return withKeys((keys, admin, app) =>
    issued(app, options.client, () => keys.create(admin, termsOf(options)))
  );
}

function oneKey(key: AccessKeyView): Output {
  return { json: key, text: tables.accessKeys([key]) };
}

function edit(id: string, options: KeyOptions): Promise<Output> {
  return withKeys(async (keys, admin) => oneKey(await keys.edit(admin, id, termsOf(options))));
}

function rotate(id: string, client: string | undefined): Promise<Output> {
  return withKeys((keys, admin, app) => issued(app, client, () => keys.rotate(admin, id)));
}

function revoke(id: string): Promise<Output> {
  return withKeys(async (keys, admin) => oneKey(await keys.revoke(admin, id)));
}

const addCommands: AddCommands = (program, respond) => {
  const keys = commandGroup(program, "access-keys");
  keys.command("list").description("List the access keys, with today's and this month's spending.")
    .action(() => respond(list()));
  withTerms(keys.command("create <NAME>")).option("--client <CLIENT>")
    .description("Make a key and show its token once. Limits are generations and images, a day or a month.")
    .action((name, options) => respond(create({ ...options, name })));
  withTerms(keys.command("edit <ID>").option("--name <NAME>"))
    .description("Change a key, keeping its token and spending. A limit may be none, and the expiry never.")
    .action((id, options) => respond(edit(id, options)));
  keys.command("rotate <ID>").option("--client <CLIENT>")
    .description("Replace a key's token, keeping its workspace and limits.")
    .action((id, { client }) => respond(rotate(id, client)));
  keys.command("revoke <ID>").description("End a key, with its streams, sign-ins and queued jobs.")
    .action((id) => respond(revoke(id)));
};

export default addCommands;
