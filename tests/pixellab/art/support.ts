import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { unzipSync } from "fflate";
import sharp from "sharp";
import type { Args, Loose } from "../../../dev/harness/client.ts";
import type { Account, Switches } from "../../../dev/simulators/pixellab/mod.ts";
import { startLab } from "../support.ts";

export const PALETTE = ["#081820", "#346856", "#88c070", "#e0f8d0"];
export const SHORE = { lower: "water", upper: "sand" };

export async function decode(png: Uint8Array) {
  const { data, info } = await sharp(png).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}

export async function coloursOf(png: Uint8Array): Promise<Set<string>> {
  const { data } = await decode(png);
  const colours = new Set<string>();
  for (let at = 0; at < data.length; at += 4) {
    if (data[at + 3]) colours.add(`#${data.toString("hex", at, at + 3)}`);
  }
  return colours;
}

/** A PNG in base64, whose every pixel is given by `colourAt`. */
export async function picture(
  width: number,
  height: number,
  colourAt = (x: number, y: number) => [x * 7 % 256, y * 5 % 256, 90, 255],
): Promise<string> {
  const data = Buffer.alloc(width * height * 4);
  for (let at = 0; at < width * height; at++) data.set(colourAt(at % width, Math.floor(at / width)), at * 4);
  return (await sharp(data, { raw: { width, height, channels: 4 } }).png().toBuffer()).toString("base64");
}

/** A lab whose jobs end at once. */
export async function startStudio(switches: Partial<Switches> = {}, accounts: Partial<Account>[] = [{}]) {
  const lab = await startLab(accounts, { durations: { create: 0, animate: 0 }, switches });
  const { client } = lab;
  return {
    ...lab,
    sent: (tool: string): Loose[] => lab.sent(tool),
    /** A call that must end with all that it asked for, a picture, and a bill within the price of its dry run. */
    async make(tool: string, args: Args): Promise<Loose> {
      const quote = await client.call(tool, { ...args, dry_run: true });
      const before = lab.billed();
      const started = await client.call(tool, { ...args, wait_seconds: 0 });
      await lab.until(async () =>
        !["queued", "running"].includes(
          (await client.call("check_generation", { jobId: started.jobId, wait_seconds: 0 })).state,
        )
      );
      const { structuredContent: made, content } = await client.raw("check_generation", {
        jobId: started.jobId,
      });
      assert.equal(made.status, "completed", JSON.stringify(made));
      assert.equal(made.route, quote.route);
      assert.equal(content[1]?.type, "image");
      const bill = lab.billed() - before;
      assert.ok(
        bill >= quote.estimated_cost.min && bill <= quote.estimated_cost.max,
        `${made.route}: ${bill}`,
      );
      if (switches.billIn !== "nowhere") assert.equal(made.generations, bill);
      return made;
    },
    /** Lets time race until the job has ended. */
    finish: (jobId: string) =>
      lab.until(async () => {
        const job = await client.call("check_generation", { jobId, wait_seconds: 0 });
        return !["queued", "running"].includes(job.state) && job;
      }) as Promise<Loose>,
    async exported(args: Args): Promise<Loose> {
      const { download_url } = await client.call("export_asset", { name: "art", padding: 0, ...args });
      const files = unzipSync(await (await fetch(download_url)).bytes());
      return Object.fromEntries(
        Object.entries(files).map(([path, bytes]) => [path.replace(/^art\//, ""), bytes]),
      );
    },
    async assertShows(id: string): Promise<void> {
      const { content } = await client.raw("view_asset", { ids: [id] });
      assert.ok(content.some(({ type }: Loose) => type === "image"));
      assert.equal(JSON.parse(content[0].text).note, undefined);
    },
  };
}

export const jsonOf = (bytes: Uint8Array): Loose => JSON.parse(Buffer.from(bytes).toString());
