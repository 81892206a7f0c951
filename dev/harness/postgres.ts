/** A real PostgreSQL on loopback, in a temporary folder. */
import { execFileSync } from "node:child_process";
import { appendFileSync, chownSync, existsSync, globSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import process from "node:process";

const initdb = [
  ...globSync("/usr/lib/postgresql/*/bin/initdb"),
  ...(process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "initdb")),
].find(existsSync);

/** Without PostgreSQL its tests show as ignored, except in CI, where they fail. */
export const skipPostgres = !initdb && !process.env.CI;

/** PostgreSQL refuses to run as root. */
const NOBODY = 65_534;
const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
const PASSWORD = "the-database-password";

export class Postgres {
  readonly folder = Deno.makeTempDirSync({ prefix: "atelier-postgres-" });
  #port = 0;
  #databases = 0;

  /** `files` are written into its folder first, and `settings` are lines of its configuration. */
  constructor({ files = {}, settings = [] }: { files?: Record<string, string>; settings?: string[] } = {}) {
    for (const [name, text] of Object.entries({ ...files, password: PASSWORD })) {
      Deno.writeTextFileSync(join(this.folder, name), text, { mode: 0o600 });
      if (user.uid) chownSync(join(this.folder, name), NOBODY, NOBODY);
    }
    if (user.uid) chownSync(this.folder, NOBODY, NOBODY);
    this.#run(
      "initdb",
      "-D",
      "data",
      "-U",
      "atelier",
      "--pwfile=password",
      "-A",
      "scram-sha-256",
      "-N",
      "-E",
      "UTF8",
      "--no-locale",
    );
    const lines = ["listen_addresses='127.0.0.1'", "unix_socket_directories=''", "fsync=off", ...settings];
    appendFileSync(join(this.folder, "data", "postgresql.conf"), lines.join("\n") + "\n");
    for (let tries = 1;; tries++) {
      // Below the range that the system hands out, so that nothing takes it during a restart.
      this.#port = 10_000 + Math.floor(Math.random() * 10_000);
      try {
        this.start();
        break;
      } catch (error) {
        if (tries === 3) throw error;
      }
    }
  }

  /** The URL of a new, empty database. */
  createDatabase(): string {
    const name = `test_${++this.#databases}`;
    this.sql(`create database ${name}`);
    return this.#url(name);
  }

  sql(query: string, url = this.#url("postgres")): string {
    return this.#run("psql", "-XAtc", query, url).trim();
  }

  start(): void {
    this.#run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", `-p ${this.#port}`);
  }

  /** As in a crash: nobody is told. */
  stop(): void {
    this.#run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate");
  }

  cutConnections(): void {
    this.sql("select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'atelier'");
  }

  [Symbol.dispose](): void {
    if (existsSync(join(this.folder, "data", "postmaster.pid"))) this.stop();
    rmSync(this.folder, { recursive: true });
  }

  #url(database: string): string {
    return `postgres://atelier:${PASSWORD}@127.0.0.1:${this.#port}/${database}`;
  }

  #run(program: string, ...args: string[]): string {
    if (!initdb) throw new Error("PostgreSQL is not installed.");
    const options = { ...user, cwd: this.folder, env: {}, encoding: "utf8", stdio: "pipe" } as const;
    return execFileSync(join(dirname(initdb), program), args, options);
  }
}

let shared: Postgres | undefined;

/** One server for all the tests of a file, started on first use. */
export function sharedPostgres(): Postgres {
  if (shared) return shared;
  const postgres = new Postgres();
  addEventListener("unload", () => postgres[Symbol.dispose]());
  return shared = postgres;
}

/** The settings of a server on a new database. */
export function postgresEnv(
  postgres = sharedPostgres(),
): Record<"ATELIER_DATABASE_URL" | "ATELIER_SECRET" | "ATELIER_ADMIN_TOKEN", string> {
  return {
    ATELIER_DATABASE_URL: postgres.createDatabase(),
    ATELIER_SECRET: "the-secret-of-the-tests",
    ATELIER_ADMIN_TOKEN: "admin-token-for-the-tests",
  };
}
