/** What only Deno has. This folder is the only place in the product that names the `Deno` global. */

export const IS_DENO: boolean = "Deno" in globalThis;

export type Kv = Deno.Kv;
export type KvEntry = Deno.KvEntryMaybe<unknown>;

/** With no location, the database that Deploy assigns. */
export function openDenoKv(location: string | undefined): Promise<Kv> {
  return Deno.openKv(location);
}

/** Deploy finds only the cron jobs that top-level code registers before the server listens. */
export function everyMinute(name: string, run: () => Promise<void>): void {
  Deno.cron(name, "* * * * *", run);
}

/** For `fetch`, as its `client`: a pool of connections that no other request uses. */
export function ownConnections(): Deno.HttpClient {
  return Deno.createHttpClient({});
}

/** Those of these permissions that this process does not have in full. Node asks for none. */
export function lackingPermissions(names: readonly Deno.PermissionName[]): string[] {
  if (!IS_DENO) return [];
  return names.filter((name) => {
    const { state, partial } = Deno.permissions.querySync({ name });
    return state !== "granted" || partial;
  });
}
