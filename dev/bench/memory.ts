import assert from "node:assert/strict";
import type { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import sharp from "sharp";
import { connectStdio } from "../harness/client.ts";
import { spawnServer } from "../harness/process.ts";
import { runningWorkers } from "../harness/workers.ts";
import { JSON_HEADERS } from "./contenders.ts";
import { figure, heading, memoryMb, row } from "./measure.ts";
import { atelier, bareWorld } from "./servers.ts";
import { HANDSHAKE, HttpConnection } from "./wire.ts";

async function handshakesRow(): Promise<void> {
  await using world = await bareWorld();
  const server = await spawnServer(atelier(world));
  const connections = await Promise.all(Array.from({ length: 10 }, () => HttpConnection.open(server.url)));
  const after = async (handshakes: number): Promise<number> => {
    await Promise.all(connections.map(async (connection) => {
      const ask = connection.prepare({ headers: JSON_HEADERS, body: HANDSHAKE });
      for (let sent = 0; sent < handshakes; sent += connections.length) {
        assert.ok((await ask()).includes("mcp-session-id"));
      }
    }));
    return memoryMb(server.pid);
  };
  const [early, late] = [await after(10_000), await after(90_000)];
  connections.forEach((connection) => connection.close());
  await server.kill();
  row(["After 10,000 and 100,000 anonymous handshakes", `${figure(early)} and ${figure(late)} MB`]);
}

/** Noise does not compress, so the file is as large as its pixels. */
function noisePng(megabytes: number): Promise<Buffer> {
  const side = Math.floor(Math.sqrt(megabytes * 1e6 / 3));
  return sharp(randomBytes(side * side * 3), { raw: { width: side, height: side, channels: 3 } }).png({
    compressionLevel: 0,
  }).toBuffer();
}

async function referencesRow(count: number, megabytes: number): Promise<void> {
  await using world = await bareWorld();
  const png = await noisePng(megabytes);
  const images = Array.from({ length: count }, (_, n) => `${world.folder}/reference-${n}.png`);
  for (const path of images) await Deno.writeFile(path, png);
  const client = await connectStdio(atelier(world, {}, ["--stdio"]), "modern");
  const result = await client.raw("generate_images", { prompt: "blend these", images, num_images: 3 });
  const outcome = result.isError
    ? `refused: ${result._meta.code}`
    : `${result.structuredContent.count} images`;
  const peaks = [client.pid, ...runningWorkers(`${world.folder}/data`)].map((pid) =>
    figure(memoryMb(pid, "VmHWM"))
  );
  row([
    `${count} references of ${megabytes} MB, 3 images`,
    `${outcome}, ${peaks.join(" + ")} MB at the peak (server + worker)`,
  ]);
  await client.close();
}

export async function benchMemory(): Promise<void> {
  heading("Resident memory", ["When", "Result"]);
  await handshakesRow();
  await referencesRow(10, 20);
  await referencesRow(2, 20);
}
