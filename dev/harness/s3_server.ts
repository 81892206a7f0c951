/** A real S3 server on loopback: SeaweedFS's `weed`, found on PATH. */
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { S3Client } from "@bradenmacdonald/s3-lite-client";

const weed = (Deno.env.get("PATH") ?? "").split(delimiter).map((dir) => join(dir, "weed")).find(existsSync);

/** Without `weed` the bucket test shows as ignored, except in CI, where it fails. */
export const skipS3 = !weed && !Deno.env.get("CI");

const PARTS = ["master", "volume", "filer", "s3"];
const PORT_FLAGS = PARTS.flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

function isFree(port: number): boolean {
  try {
    Deno.listen({ hostname: "127.0.0.1", port }).close();
    return true;
  } catch {
    return false;
  }
}

/** Below the range that the system hands out, or a test beside this one could take a port before `weed` does. */
function portFlags() {
  let port = 20_000 + Math.floor(Math.random() * 10_000);
  return new Map(PORT_FLAGS.map((flag) => {
    do port++; while (!isFree(port));
    return [flag, port];
  }));
}

/** For its first 15 s the server takes one write at once and holds the next, so a quick test makes one. */
export async function startS3(): Promise<
  AsyncDisposable & {
    env: Record<"ATELIER_BUCKET_URL" | "AWS_ACCESS_KEY_ID" | "AWS_SECRET_ACCESS_KEY", string>;
    keys(): Promise<string[]>;
  }
> {
  if (!weed) throw new Error("`weed` (SeaweedFS) is not on PATH.");
  const dir = await Deno.makeTempDir();
  const ports = portFlags();
  const credentials = { accessKey: "atelier-test", secretKey: "atelier-test-secret" };
  const identities = [{
    name: "test",
    credentials: [credentials],
    actions: ["Admin", "Read", "Write", "List"],
  }];
  await Deno.writeTextFile(join(dir, "s3.json"), JSON.stringify({ identities }));
  const args = [
    "server",
    `-dir=${dir}`,
    "-ip=127.0.0.1",
    "-ip.bind=127.0.0.1",
    "-s3",
    "-s3.ip.bind=127.0.0.1",
    `-s3.config=${join(dir, "s3.json")}`,
    "-s3.port.iceberg=0",
    `-s3.localSocket=${join(dir, "s3.sock")}`,
    `-filer.localSocket=${join(dir, "filer.sock")}`,
    "-master.telemetry=false",
    "-master.peers=none",
    "-master.electionTimeout=100ms",
    "-master.heartbeatInterval=20ms",
    "-master.volumeSizeLimitMB=16",
    "-volume.max=20",
    "-volume.minFreeSpace=0",
    ...[...ports].map(([flag, port]) => `-${flag}=${port}`),
  ];
  const process = new Deno.Command(weed, { args, cwd: dir, stdout: "null", stderr: "piped" }).spawn();
  let hasExited = false;
  const log = new Response(process.stderr).text().finally(() => hasExited = true);
  const stop = async () => {
    if (!hasExited) process.kill("SIGKILL");
    await Promise.all([process.status, log]);
    await Deno.remove(dir, { recursive: true });
    for (const part of PARTS) {
      await rm(`/tmp/seaweedfs-${part}-grpc-${ports.get(`${part}.port.grpc`)}.sock`, { force: true });
    }
  };
  const endPoint = `http://127.0.0.1:${ports.get("s3.port")}`;
  const client = new S3Client({ endPoint, region: "us-east-1", bucket: "results", ...credentials });
  for (const deadline = Date.now() + 90_000;;) {
    try {
      if (!await client.bucketExists("results")) await client.makeBucket("results");
      break;
    } catch (error) {
      if (hasExited || Date.now() > deadline) {
        await stop();
        throw new Error(`weed did not start:\n${(await log).slice(-3000)}`, { cause: error });
      }
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }
  return {
    env: {
      ATELIER_BUCKET_URL: `${endPoint}/results/atelier`,
      AWS_ACCESS_KEY_ID: credentials.accessKey,
      AWS_SECRET_ACCESS_KEY: credentials.secretKey,
    },
    keys: async () => (await Array.fromAsync(client.listObjects())).map(({ key }) => key),
    [Symbol.asyncDispose]: stop,
  };
}
