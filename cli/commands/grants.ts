import { everyPage, listed, usingOperations } from "../admin.ts";
import { type AddCommands, commandGroup } from "../command.ts";
import type { Output } from "../output.ts";
import * as tables from "../tables.ts";

const withGrants = usingOperations(() => import("../../core/admin/grants.ts"));

function list(): Promise<Output> {
  return withGrants(async (grants, admin) =>
    listed(await everyPage((page) => grants.list(admin, page)), tables.grants, "No client has signed in.")
  );
}

function revoke(id: string): Promise<Output> {
  return withGrants(async (grants, admin) => ({
    json: await grants.revoke(admin, id),
    text: `Ended ${id}.`,
  }));
}

const addCommands: AddCommands = (program, respond) => {
  const grants = commandGroup(program, "grants");
  grants.command("list").description("List the clients that have signed in by OAuth with an access key.")
    .action(() => respond(list()));
  grants.command("revoke <ID>").description("End one such sign-in.")
    .action((id) => respond(revoke(id)));
};

export default addCommands;
