/** Where the run's servers keep their records and files, and the ways in which that fails. */
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { failingFileStore } from "../harness/disk.ts";
import { Postgres, postgresEnv } from "../harness/postgres.ts";
import { startS3 } from "../harness/s3_server.ts";
import type { World } from "../harness/world.ts";
import { DatabaseFaults } from "./database_faults.ts";

export interface StorageOptions {
  /** A real PostgreSQL, in place of one SQLite file. */
  postgres?: boolean;
  /** A real S3 server, in place of a folder. */
  s3?: boolean;
}

interface Breakable {
  fail(): void;
  mend(): void;
}

export interface Storage {
  database: DatabaseFaults;
  files: Breakable;
  postgres?: Postgres;
}

/** Stands in front of a port on loopback, and while it fails, breaks every connection. */
async function startRelay(
  target: string,
  stack: AsyncDisposableStack,
): Promise<Breakable & { port: number }> {
  const sockets = new Set<Socket>();
  let isFailing = false;
  const relay = createServer((near) => {
    if (isFailing) return void near.destroy();
    const far = connect(Number(target), "127.0.0.1");
    for (const [from, to] of [[near, far], [far, near]] as const) {
      sockets.add(from);
      from.on("error", () => to.destroy()).on("close", () => sockets.delete(from)).pipe(to);
    }
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  function fail(): void {
    isFailing = true;
    for (const socket of sockets) socket.destroy();
  }
  stack.defer(() => {
    fail();
    relay.close();
  });
  return { port: (relay.address() as AddressInfo).port, fail, mend: () => isFailing = false };
}

async function startBucket({ env }: World, stack: AsyncDisposableStack): Promise<Breakable> {
  const s3 = stack.use(await startS3());
  const url = new URL(s3.env.ATELIER_BUCKET_URL);
  const relay = await startRelay(url.port, stack);
  url.port = String(relay.port);
  Object.assign(env, s3.env, { ATELIER_BUCKET_URL: url.href });
  return relay;
}

/** Points the world's settings at what it starts, which `stack` stops. */
export async function startStorage(
  world: World,
  options: StorageOptions,
  stack: AsyncDisposableStack,
): Promise<Storage> {
  const postgres = options.postgres ? stack.use(new Postgres()) : undefined;
  if (postgres) Object.assign(world.env, postgresEnv(postgres));
  const files = options.s3 ? await startBucket(world, stack) : failingFileStore(world);
  return { database: new DatabaseFaults(world.folder), files, postgres };
}
