/**
 * Has release 0.1 fill a world's data folder with some of everything that it stores, and kills it at work.
 *
 * ```ts
 * await using world = new World({});
 * const made = await makeReleasedFolder(world);
 * world.server = await world.start();
 * ```
 */
import { hash, randomBytes } from "node:crypto";
import sharp from "sharp";
import { HOUR, MINUTE, SECOND } from "../../common/clock.ts";
import { ARK_ROUTES } from "../simulators/ark/mod.ts";
import type { SeenRequest } from "../simulators/kit.ts";
import { toolCall } from "../simulators/pixellab/mod.ts";
import type { Args, Loose, TestClient } from "./client.ts";
import { callAdmin, releaseOverStdio, spawnRelease } from "./release.ts";
import { eventually, type World } from "./world.ts";

type Server = { url: string };

const CALLBACK = "https://chat.example/oauth/callback";
const SLOTS = 4;

export function character(description: string, more: Args = {}): Args {
  return { description, mode: "standard", size: 32, n_directions: 4, ...more };
}

async function drawn(client: TestClient, args: Args): Promise<Loose> {
  const receipt = await client.call("create_character", args);
  await client.call("get_character", { character_id: receipt.id, wait_seconds: 10 });
  return receipt;
}

async function signInWithKey({ url }: Server, key: string) {
  const post = (path: string, body: BodyInit, headers = {}) =>
    fetch(url + path, { method: "POST", body, headers, redirect: "manual" });
  const registration = JSON.stringify({ client_name: "Chat", redirect_uris: [CALLBACK] });
  const { client_id } =
    await (await post("/oauth/register", registration, { "content-type": "application/json" })).json();
  const code_verifier = randomBytes(32).toString("base64url");
  const shared = { client_id, redirect_uri: CALLBACK, resource: `${url}/mcp/seedream` };
  const challenge = {
    code_challenge: hash("sha256", code_verifier, "base64url"),
    code_challenge_method: "S256",
  };
  const authorize = `/oauth/authorize?${new URLSearchParams({
    ...shared,
    ...challenge,
    response_type: "code",
    state: "s",
  })}`;
  const page = await fetch(url + authorize);
  const hidden = (await page.text()).matchAll(/type="hidden"\s+name="(\w+)"\s+value="([^"]*)"/g);
  const form = new URLSearchParams({ decision: "allow", access_key: key });
  for (const [, name = "", value = ""] of hidden) form.set(name, value);
  const answer = await post(authorize, form, { cookie: page.headers.get("set-cookie")?.split(";")[0] });
  await answer.body?.cancel();
  const code = new URL(answer.headers.get("location") ?? "").searchParams.get("code") ?? "";
  const exchange = new URLSearchParams({ ...shared, code, code_verifier, grant_type: "authorization_code" });
  return { client_id, ...await (await post("/oauth/token", exchange)).json() };
}

async function desktopWork(world: World) {
  const client = await releaseOverStdio(world);
  try {
    await (await fetch((await client.call("connect_account", { access: "write" })).authUrl)).text();
    const design = await client.finish((await client.call("start_booth", { prompt: "A beach party" })).jobId);
    const drawing = await client.call("generate_images", { prompt: "a harbour at night" });
    return { design, drawing, cat: await drawn(client, character("a cat burglar")) };
  } finally {
    await client.close();
  }
}

async function finishedWork(client: TestClient) {
  const knight = await drawn(client, character("a knight", { name: "Sir Bit", n_directions: 8 }));
  const onKnight = { character_id: knight.id };
  const walk = await client.call("animate_character", {
    ...onKnight,
    template_animation_id: "walk",
    directions: ["south"],
  });
  await client.call("update_character_tags", { ...onKnight, tags: ["hero"] });
  await client.call("get_character", { ...onKnight, wait_seconds: 10 });
  const review = await client.call("create_1_direction_object", { description: "a potion", size: 64 });
  await client.call("get_object", { object_id: review.id, wait_seconds: 10 });
  const selection = await client.call("select_object_frames", {
    object_id: review.id,
    indices: [0, 1, 2],
    common_tag: "loot",
  });
  const drawing = await client.call("generate_images", { prompt: "a lighthouse", num_images: 2 });
  return {
    ...{ knight, walk, review, selection, drawing },
    quote: await client.call("animate_object", {
      object_id: selection.created_ids[0],
      mode: "pro",
      animation_description: "bubbling",
    }),
    description: await client.call("describe_image", { image: drawing.images[0].id }),
    exported: await client.call("export_asset", { id: knight.id }),
  };
}

/** A character with a second state, and a flat object, on a key that is then removed. */
async function orphans(world: World, server: Server, client: TestClient) {
  const [{ id: usual }] = (await callAdmin(server, "GET /keys?provider=pixellab")).items;
  await callAdmin(server, `POST /keys/${usual}/disable`);
  await callAdmin(server, "POST /keys", { provider: "pixellab", keys: [world.pixellab.addAccount().key] });
  const ghost = await drawn(client, character("a ghost"));
  const state = await client.call("create_character_state", {
    character_id: ghost.id,
    edit_description: "in red",
  });
  const barrel = await client.call("create_map_object", { description: "a barrel", width: 32, height: 32 });
  const { items } = await callAdmin(server, "GET /keys?provider=pixellab");
  await callAdmin(server, `DELETE /keys/${items.find(({ id }: Loose) => id !== usual).id}?force=true`);
  await callAdmin(server, `POST /keys/${usual}/enable`);
  return { ghost, state, barrel };
}

/** Their replies are lost, and so is every look for what they made. */
async function lostWork(world: World, client: TestClient, reviewId: string, objectId: string) {
  const { network } = world.pixellab;
  const lose = async (tool: string, args: Args): Promise<{ jobId: string }> => {
    network.inject(toolCall(tool), { kind: "lose-reply" });
    await client.fail(tool, args);
    return await client.call("check_generation", { wait_seconds: 0 });
  };
  const { candidates } = await client.call("get_object", { object_id: reviewId });
  for (const list of ["list_characters", "list_objects"]) {
    network.inject(toolCall(list), { kind: "reply", status: 400 }, Infinity);
  }
  return {
    lost: await lose("create_character", character("a lost monk")),
    lostSelection: await lose("select_object_frames", {
      object_id: reviewId,
      indices: [candidates[0].index],
    }),
    lostAnimation: await lose("animate_object", { object_id: objectId, animation_description: "glowing" }),
  };
}

/** One that was deleted on PixelLab's website, and one that fails while an animation waits for it. */
async function doomedSprites(world: World, client: TestClient) {
  const { pixellab } = world;
  const missing = await drawn(client, character("a vanished elf"));
  pixellab.call(world.pixellabAccount.key, "delete_character", { character_id: missing.id });
  await client.fail("get_character", { character_id: missing.id });
  pixellab.durations.create = MINUTE;
  pixellab.failNext("billed-failure", { tool: "create_character" });
  const failed = await client.call("create_character", character("a doomed dwarf"));
  pixellab.durations.create = 0;
  const { jobId } = await client.call("animate_character", {
    character_id: failed.id,
    template_animation_id: "walk",
  });
  pixellab.finishJobs();
  await client.finish(jobId);
  return { missing, failed };
}

async function studioWork(world: World, server: Server) {
  const token = world.studio.issueToken("write");
  const writer = await world.connect({ server, bearer: token });
  const design = await writer.finish((await writer.call("start_booth", { prompt: "A wedding" })).jobId);
  const reader = await world.connect({ server, bearer: world.studio.issueToken("read") });
  const { jobId } = await reader.call("create_booth", { draftId: design.draft.draftId });
  await eventually(async () =>
    (await reader.call("check_generation", { jobId, wait_seconds: 1 })).waitingForSignIn
  );
  return { token, design, waiting: { jobId } };
}

/** Half of an animation takes every slot, and the rest of it and two creates wait. */
async function queuedWork(world: World, client: TestClient, knightId: string) {
  world.pixellab.durations.animate = HOUR;
  const split = await client.call("animate_character", {
    character_id: knightId,
    template_animation_id: "fireball",
  });
  await eventually(async () =>
    (await client.call("check_generation", { jobId: split.jobId, wait_seconds: 0 })).directions
  );
  const noise = sharp(randomBytes(48 * 48 * 3), { raw: { width: 48, height: 48, channels: 3 } });
  const reference_image_base64 = (await noise.png().toBuffer()).toString("base64");
  const queued = await client.call("create_character", character("an archer", { name: "Robin" }));
  const withImage = await client.call("create_character", { description: "a golem", reference_image_base64 });
  world.pixellab.durations.animate = 0;
  return { split, queued, withImage };
}

/** One job has an image made and another sent. One could not be copied. Two have been told to wait, one of them with a reference. */
async function interruptedImages(world: World, client: TestClient, reference: string) {
  const { network } = world.ark;
  const asks = (words: string) => (request: SeenRequest) =>
    ARK_ROUTES.generate(request) && request.body.includes(words);
  const body = JSON.stringify({ error: { code: "ModelAccountIpmRateLimitExceeded", message: "Slow down." } });
  const start = (args: Args) => client.call("generate_images", { ...args, wait_seconds: 0 });
  const held = network.hold(asks("two towers"));
  const halfMade = await start({ prompt: "two towers", num_images: 2 });
  await held.reached;
  await eventually(async () => (await client.call("list_images")).count === 3);
  await eventually(async () => (await client.call("list_images")).images[0].kept);
  network.inject(ARK_ROUTES.download, { kind: "reply", status: 404 }, Infinity);
  const uncopied = await client.call("generate_images", { prompt: "an uncopied lake" });
  network.inject(
    asks("unsent"),
    { kind: "reply", status: 429, body, headers: { "retry-after": "20" } },
    Infinity,
  );
  const unsent = await start({ prompt: "an unsent meadow" });
  await eventually(() => network.seen(asks("unsent")).length > 0);
  const unsentEdit = await start({ prompt: "an unsent edit", images: [reference] });
  return { halfMade, uncopied, unsent, unsentEdit };
}

/** Gives the results of the release's calls, and its admin API's lists as they stood at the end. */
export async function makeReleasedFolder(world: World) {
  world.pixellabAccount.slots = SLOTS;
  await using server = await spawnRelease(world);
  const issued = await callAdmin(server, "POST /mcp-keys", {
    name: "artist",
    // With no limit for Ark, the release keeps no count of it.
    dailyLimits: { pixellab: 500 },
  });
  const key: string = issued.token;
  const client = await world.connect({ server, key });
  const [desktop, finished, grant] = await Promise.all([
    desktopWork(world),
    finishedWork(client),
    signInWithKey(server, key),
  ]);
  const orphaned = await orphans(world, server, client);
  const doomed = await doomedSprites(world, client);
  const unseen = await client.call("create_character", character("an unseen bard"));
  const lost = await lostWork(world, client, finished.review.id, finished.selection.created_ids[0]);
  // Past the release's holds, so that it has no reason to look at the bard.
  world.clock.skip(11 * MINUTE);
  const studio = await studioWork(world, server);
  const queue = await queuedWork(world, client, finished.knight.id);
  const images = await interruptedImages(world, client, finished.drawing.images[0].id);
  const list = async (path: string): Promise<Loose[]> =>
    (await callAdmin(server, `GET /${path}?limit=100`)).items;
  const lists = {
    jobs: await list("jobs"),
    ledger: await list("ledger"),
    usage: await list("usage"),
    audit: await list("audit"),
    grants: await list("grants"),
    accessKeys: await list("mcp-keys"),
    providerKeys: await list("keys"),
  };
  await server.kill();
  world.ark.clearFaults();
  world.pixellab.clearFaults();
  // Past its leases.
  world.clock.skip(20 * SECOND);
  return {
    key,
    grant,
    desktop,
    studio,
    lists,
    unseen,
    ...lost,
    ...doomed,
    ...finished,
    ...orphaned,
    ...queue,
    ...images,
  };
}
