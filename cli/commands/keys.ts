import { invalidArgument } from "../../common/errors.ts";
import type { ProviderKeyView } from "../../core/admin/views.ts";
import { everyPage, listed, usingOperations } from "../admin.ts";
import { type AddCommands, commandGroup } from "../command.ts";
import type { Output } from "../output.ts";
import * as tables from "../tables.ts";

const OTHER_SECRET =
  "The database was last used with another ATELIER_SECRET. A server that still has that one cannot open these keys.";

const withKeys = usingOperations(() => import("../../core/admin/provider_keys.ts"));

function oneKey(key: ProviderKeyView): Output {
  return { json: key, text: tables.providerKeys([key]) };
}

function list(provider = ""): Promise<Output> {
  return withKeys(async (keys, admin) => {
    const found = await everyPage((page) => keys.list(admin, { ...page, provider }));
    const output = listed(
      found,
      tables.providerKeys,
      "No provider key yet. Add some with: keys add PROVIDER",
    );
    if (!found.items.some(({ state }) => state === "locked")) return output;
    const { secretChanged } = await import("../../common/secrets.ts");
    return { ...output, note: secretChanged().message };
  });
}

function add(given: string, file: string | undefined): Promise<Output> {
  return withKeys(async (keys, admin) => {
    const { fields, parseInput, providerName } = await import("../../core/admin/input.ts");
    const { readSecrets } = await import("../secret_input.ts");
    // Checked before a person is asked to paste anything.
    const { provider } = parseInput(fields({ provider: providerName }), { provider: given });
    const json = await keys.add(admin, { provider, keys: [await readSecrets(file)] });
    const outcomes = json.results.map(({ outcome }) => outcome);
    return {
      json,
      text: tables.addedKeys(json.results),
      note: admin.secretChanged ? OTHER_SECRET : undefined,
      failed: outcomes.includes("rejected") || outcomes.every((outcome) => outcome === "skipped"),
    };
  });
}

function health(): Promise<Output> {
  return withKeys(async (keys, admin) => {
    const json = await keys.health(admin);
    return { json, text: tables.pools(json.providers) };
  });
}

function refresh(id: string): Promise<Output> {
  return withKeys(async (keys, admin) => {
    const key = await keys.refresh(admin, id);
    return { ...oneKey(key), failed: key.disabledReason === "rejected" };
  });
}

function setEnabled(id: string, isEnabled: boolean): Promise<Output> {
  return withKeys(async (keys, admin) => {
    const key = await keys.setEnabled(admin, id, isEnabled);
    if (isEnabled) return { ...oneKey(key), failed: key.disabledReason === "rejected" };
    const { resources } = await keys.show(admin, id);
    const note = `Assets that cannot be animated or changed until it is enabled: ${resources}.`;
    return { ...oneKey(key), note: resources > 0 ? note : undefined };
  });
}

function remove(id: string, force = false): Promise<Output> {
  return withKeys(async (keys, admin) => {
    const json = await keys.remove(admin, id, force);
    return { json, text: `Removed ${json.id}. Resources that depend on it: ${json.resources}.` };
  });
}

const addCommands: AddCommands = (program, respond) => {
  const keys = commandGroup(program, "keys");
  keys.command("list [PROVIDER]").description("List the provider keys, masked.")
    .action((provider) => respond(list(provider)));
  keys.command("add <PROVIDER>").option("--file <PATH>").allowExcessArguments()
    .description(
      "Check and add pixellab or ark keys. They are read from the file, or else from standard input.",
    )
    .action((provider, { file }, { args }) => {
      if (args.length === 1) return respond(add(provider, file));
      throw invalidArgument(
        "Keys are read from standard input or --file, so that they stay out of the shell's history.",
      );
    });
  keys.command("health").description("Show each pool's states, quota, slots and cooldowns.")
    .action(() => respond(health()));
  keys.command("refresh <ID>").description("Ask the provider about a key again.")
    .action((id) => respond(refresh(id)));
  keys.command("disable <ID>").description("Stop using a key.")
    .action((id) => respond(setEnabled(id, false)));
  keys.command("enable <ID>").description("Use a key again.")
    .action((id) => respond(setEnabled(id, true)));
  keys.command("remove <ID>").option("--force")
    .description("Remove a key. One that resources depend on needs --force.")
    .action((id, { force }) => respond(remove(id, force)));
};

export default addCommands;
