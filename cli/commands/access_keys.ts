import type { KeyWithToken } from "../../core/admin/access_keys.ts";
import type { App } from "../../core/app.ts";
import { withConfigurations } from "../../server/admin/configurations.ts";
import { everyPage, listed, usingOperations } from "../admin.ts";
import { type AddCommands, commandGroup } from "../command.ts";
import { type Output, plain } from "../output.ts";
import * as tables from "../tables.ts";

interface CreateOptions {
  workspace?: string;
  toolsets?: string;
  expires?: string;
  pixellabLimit?: string;
  arkLimit?: string;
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

function create(name: string, options: CreateOptions): Promise<Output> {
  const { workspace, toolsets, expires, pixellabLimit: pixellab, arkLimit: ark, client } = options;
  const expiry = expires && /^\d+d?$/.test(expires)
    ? { expiresInDays: parseInt(expires) }
    : { expiresAt: expires };
  const input = { name, workspace, toolsets, dailyLimits: { pixellab, ark }, ...expiry };
  return withKeys((keys, admin, app) => issued(app, client, () => keys.create(admin, input)));
}

function rotate(id: string, client: string | undefined): Promise<Output> {
  return withKeys((keys, admin, app) => issued(app, client, () => keys.rotate(admin, id)));
}

function revoke(id: string): Promise<Output> {
  return withKeys(async (keys, admin) => {
    const key = await keys.revoke(admin, id);
    return { json: key, text: tables.accessKeys([key]) };
  });
}

const addCommands: AddCommands = (program, respond) => {
  const keys = commandGroup(program, "access-keys");
  keys.command("list").description("List the access keys, with today's spending.")
    .action(() => respond(list()));
  keys.command("create <NAME>")
    .description("Make a key and show its token once. Limits are generations and images a day.")
    .option("--workspace <NAME>")
    .option("--toolsets <LIST>")
    .option("--expires <DATE|DAYS>")
    .option("--pixellab-limit <N>")
    .option("--ark-limit <N>")
    .option("--client <CLIENT>")
    .action((name, options) => respond(create(name, options)));
  keys.command("rotate <ID>").option("--client <CLIENT>")
    .description("Replace a key's token, keeping its workspace and limits.")
    .action((id, { client }) => respond(rotate(id, client)));
  keys.command("revoke <ID>").description("End a key, with its streams, sign-ins and queued jobs.")
    .action((id) => respond(revoke(id)));
};

export default addCommands;
