import assert from "node:assert/strict";
import { join } from "node:path";
import type { Args, TestClient } from "../../dev/harness/client.ts";
import { startWorld, type World, type WorldOptions } from "../../dev/harness/world.ts";

/** A world with a client that may write. Ending it also checks that Studio saw no forbidden request. */
export async function signedIn(options?: WorldOptions) {
  const world = await startWorld(options);
  const { studio } = world;
  const token = studio.issueToken("write");
  const client = await world.connect({ bearer: token });
  return {
    world,
    studio,
    token,
    client,
    async [Symbol.asyncDispose]() {
      await world[Symbol.asyncDispose]();
      assert.deepEqual(studio.violations, []);
    },
  };
}

/** Starts a job and returns how it ended. */
export async function runJob(client: TestClient, tool: string, args: Args) {
  return await client.finish((await client.call(tool, args)).jobId);
}

export async function newDraft(client: TestClient, prompt = "A floral wedding in ivory and gold") {
  const job = await runJob(client, "start_booth", { prompt, repeat: true });
  assert.equal(job.state, "done", job.error);
  return job.draft;
}

/** One tool call without a client, for its HTTP status and challenge. */
export async function rawCall(
  world: World,
  name: string,
  args: Args,
  bearer?: string,
  server?: { url: string },
) {
  const response = await world.post("tools/call", { name, arguments: args }, { bearer, server });
  return {
    status: response.status,
    challenge: response.headers.get("www-authenticate"),
    body: await response.json(),
  };
}

export async function openLink(url: string) {
  const response = await fetch(url);
  return { status: response.status, text: await response.text() };
}

/** Every byte of the data folder, to search for what must not be in it. */
export async function storedText(world: World) {
  const folder = join(world.folder, "data");
  const files = (await Array.fromAsync(Deno.readDir(folder))).filter(({ isFile }) => isFile);
  const contents = await Promise.all(files.map(({ name }) => Deno.readFile(join(folder, name))));
  return contents.map((bytes) => new TextDecoder("latin1").decode(bytes)).join("");
}
