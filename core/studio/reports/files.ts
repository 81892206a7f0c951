/** Where a finished report goes. A link leads to a copy in the database, so it needs no token and no one instance. */
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { DAY, isoTime } from "../../../common/clock.ts";
import { randomToken } from "../../../common/secrets.ts";
import { databaseStorage } from "../../../store/files/database.ts";
import { saveNew } from "../../../store/files/local.ts";
import { type App, service } from "../../app.ts";
import type { ToolContext } from "../../context.ts";
import { signedLink } from "../../links.ts";

const LINK_LIFE = DAY;

const reportStorage = service(({ db }) => databaseStorage(db, LINK_LIFE));

export async function deliver(
  { app, caller }: ToolContext,
  name: string,
  csv: string,
): Promise<{ path: string } | { downloadUrl: string; expiresAt: string }> {
  if (caller.local) {
    const folder = join(app.settings.ATELIER_OUTPUT_DIR, "reports");
    return { path: `${await saveNew(folder, name, { csv: Buffer.from(csv) })}.csv` };
  }
  const id = randomToken(12);
  const expiresAt = app.clock.now() + LINK_LIFE;
  await reportStorage(app).put(`report-${id}`, gzipSync(csv));
  const downloadUrl = signedLink(app, caller.origin ?? "", ["reports", id, `${name}.csv`], expiresAt);
  return { downloadUrl, expiresAt: isoTime(expiresAt) };
}

/** `id` is from a link whose signature has been checked. */
export async function linkedReport(app: App, id: string): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const packed = await reportStorage(app).get(`report-${id}`);
  return packed && new Uint8Array(gunzipSync(packed));
}
