/**
 * A backup is a tar file of `files/<name>`, of `records/<n>.jsonl.gz` and, last, of `manifest.json`. The manifest
 * gives the SHA-256 of every member that belongs to the backup; one that it leaves out was superseded on the way.
 */
import { Buffer } from "node:buffer";
import { hash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { gunzipSync, gzipSync } from "node:zlib";
import { createTarDecoder, createTarPacker } from "modern-tar";
import { z } from "zod";
import { Failure } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import type { Entry } from "../engine.ts";
import { isFileName } from "../files/storage.ts";
import { FORMAT_VERSION, tooNew } from "../format.ts";
import { type Key, keySchema } from "../keys.ts";

export const FILES = "files/";
export const RECORDS = "records/";
const MANIFEST = "manifest.json";
/** Far above any file that Atelier keeps. A member is read into memory whole. */
const MAX_MEMBER_BYTES = 256_000_000;

const manifestSchema = z.object({
  format: z.number(),
  createdAt: z.number(),
  members: z.record(z.string(), z.string()),
});
export type Manifest = z.infer<typeof manifestSchema>;

const recordLine = z.object({ key: keySchema, value: z.string() });

export function packRecords(entries: Entry[]): Uint8Array {
  const lines = entries.map(({ key, bytes = [] }) =>
    JSON.stringify({ key, value: Buffer.from(bytes).toString("base64") }) + "\n"
  );
  return gzipSync(lines.join(""));
}

export function unpackRecords(member: Uint8Array): { key: Key; bytes: Uint8Array }[] {
  return gunzipSync(member).toString().split("\n").filter(Boolean).map((line) => {
    const { key, value } = recordLine.parse(JSON.parse(line));
    return { key, bytes: new Uint8Array(Buffer.from(value, "base64")) };
  });
}

export class ArchiveWriter {
  /** The checksum of each member that the manifest is to name. */
  readonly members = new Map<string, string>();
  #tar = createTarPacker();
  #stop = new AbortController();
  #written: Promise<unknown>;

  constructor(path: string) {
    const file = createWriteStream(path, { flags: "wx", mode: 0o600, flush: true });
    const piped = this.#tar.readable.pipeTo(Writable.toWeb(file), { signal: this.#stop.signal });
    this.#written = Promise.all([piped, finished(file)]);
    // Reported by the next call.
    this.#written.catch(() => {});
  }

  async add(name: string, bytes: Uint8Array): Promise<void> {
    this.members.set(name, hash("sha256", bytes));
    const body = this.#tar.controller.add({ name, size: bytes.length, mode: 0o600 }).getWriter();
    await Promise.race([this.#written, body.write(bytes).then(() => body.close())]);
  }

  async finish(createdAt: number): Promise<void> {
    const manifest: Manifest = {
      format: FORMAT_VERSION,
      createdAt,
      members: Object.fromEntries(this.members),
    };
    await this.add(MANIFEST, Buffer.from(JSON.stringify(manifest)));
    this.#tar.controller.finalize();
    await this.#written;
  }

  async abort(): Promise<void> {
    this.#stop.abort();
    await this.#written.catch(() => {});
  }
}

function unreadable(reason: string): Failure {
  return new Failure("bad_backup", `That file is not a whole Atelier backup: ${reason}. Use another copy.`);
}

async function* allMembers(path: string): AsyncGenerator<[name: string, bytes: Uint8Array]> {
  const file = createReadStream(path);
  try {
    const entries = ReadableStream.from<Uint8Array>(file).pipeThrough(createTarDecoder({ strict: true }));
    for await (const { header, body } of entries) {
      if (header.size > MAX_MEMBER_BYTES) throw new RangeError("Too large");
      yield [header.name, await new Response(body).bytes()];
    }
  } catch {
    throw unreadable("it is cut short, damaged or no tar file");
  } finally {
    file.destroy();
  }
}

/** Reads the whole archive, and returns its manifest if every member is there and unchanged. */
export async function verifyArchive(path: string): Promise<Manifest> {
  const found = new Map<string, string>();
  let manifest: Manifest | undefined;
  for await (const [name, bytes] of allMembers(path)) {
    if (name === MANIFEST) manifest = manifestSchema.safeParse(parseJson(Buffer.from(bytes).toString())).data;
    else found.set(name, hash("sha256", bytes));
  }
  if (!manifest) throw unreadable("it has no manifest");
  if (manifest.format !== FORMAT_VERSION) throw tooNew(manifest.format);
  for (const [name, checksum] of Object.entries(manifest.members)) {
    const isKnown = name.startsWith(FILES) ? isFileName(name.slice(FILES.length)) : name.startsWith(RECORDS);
    if (!isKnown || found.get(name) !== checksum) throw unreadable("a part of it is missing or has changed");
  }
  return manifest;
}

/** The members that a manifest names, each checked again. */
export async function* membersOf(path: string, { members }: Manifest): ReturnType<typeof allMembers> {
  for await (const [name, bytes] of allMembers(path)) {
    if (!Object.hasOwn(members, name)) continue;
    if (members[name] !== hash("sha256", bytes)) throw unreadable("it changed while it was being read");
    yield [name, bytes];
  }
}
