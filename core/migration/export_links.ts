/** An export's link is promised for 24 hours, so one that release 0.1 gave out must outlive the upgrade. */
import { Buffer } from "node:buffer";
import { z } from "zod";
import type { App } from "../app.ts";

/** That release sealed the request into the link itself, and its sheets had no padding. */
export async function sealedExport(
  { secrets }: Pick<App, "secrets">,
  token: string,
): Promise<Record<string, unknown>> {
  const text = await secrets.open("export", Buffer.from(token, "base64url"));
  return { ...z.looseObject({}).parse(JSON.parse(text)), padding: 0 };
}
