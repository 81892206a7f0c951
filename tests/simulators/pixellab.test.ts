import assert from "node:assert/strict";
import sharp from "sharp";
import { type PixelLabSimulator, startPixelLab } from "../../dev/simulators/pixellab/mod.ts";

function simulatorTest(name: string, test: (lab: PixelLabSimulator, wait: (ms: number) => void) => unknown) {
  Deno.test(`The PixelLab simulator ${name}`, async () => {
    let time = Date.UTC(2026, 9, 30);
    const lab = startPixelLab({ now: () => time, durations: { create: 60_000, animate: 30_000 } });
    try {
      await test(lab, (ms) => time += ms);
    } finally {
      await lab.close();
    }
  });
}

function finishedKnight(lab: PixelLabSimulator, key: string) {
  const { id } = lab.call(key, "create_character", { description: "knight" });
  lab.finishJobs();
  return { character_id: id };
}

async function statusOf(url: string, headers = {}) {
  const response = await fetch(url, { headers });
  await response.body?.cancel();
  return response.status;
}

simulatorTest("enforces the schema that it lists, also after a change", (lab) => {
  const { key } = lab.addAccount();
  const create = (args: object) => lab.call(key, "create_character", { description: "knight", ...args });
  assert.match(create({ seed: 1 }).text, /^Input validation error.*seed/);
  assert.match(create({ size: 999 }).text, /^Input validation error: size/);
  assert.match(create({ reference_image_base64: "/home/me/a.png" }).text, /^error: could not decode/);
  assert.deepEqual(lab.ledger, []);
  lab.editSchema("create_character", (schema) => schema.properties.seed = { type: "integer" });
  assert.ok(create({ seed: 1, name: null }).id);
});

simulatorTest("refuses with HTTP 200 and text that is not flagged as an error", async (lab) => {
  const { key } = lab.addAccount({ slots: 1 });
  lab.call(key, "create_character", { description: "first" });
  const params = { name: "create_character", arguments: { description: "second" } };
  const response = await fetch(lab.mcpUrl, {
    method: "POST",
    headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 7, method: "tools/call", params }),
  });
  const result = {
    content: [{ type: "text", text: "error: rate limit exceeded (1/1 jobs)" }],
    isError: false,
  };
  assert.equal(response.status, 200);
  assert.equal(
    await response.text(),
    `event: message\ndata: ${JSON.stringify({ jsonrpc: "2.0", id: 7, result })}\n\n`,
  );
  assert.equal(lab.ledger.length, 1);
});

simulatorTest("hides one account's assets from another, and notes the attempt", (lab) => {
  const { character_id } = finishedKnight(lab, lab.addAccount().key);
  const { key } = lab.addAccount();
  const copy = { description: "copy", reference_image_url: `character:${character_id}:south` };
  assert.equal(lab.call(key, "get_character", { character_id }).text, "error: Character not found");
  assert.equal(lab.call(key, "create_character", copy).text, "error: Character not found");
  assert.equal(lab.call(key, "list_characters").text, "characters: 0 total");
  assert.deepEqual(lab.wrongKeyCalls.map(({ tool }) => tool), ["get_character", "create_character"]);
});

simulatorTest("spends generations, then credits, then refuses", (lab) => {
  const { key } = lab.addAccount({ generations: 3, usd: 0.01 });
  const replies = [1, 2, 3].map(() => lab.call(key, "create_character", { description: "knight" }).text);
  assert.deepEqual(lab.ledger.map(({ generations, usd }) => [generations, usd]), [[2, 0], [1, 0.005]]);
  assert.equal(replies[2], "error: no generations or credits remaining");
});

simulatorTest("needs a slot per direction, and says completed while animations run", async (lab, wait) => {
  const { key } = lab.addAccount({ slots: 8 });
  const knight = finishedKnight(lab, key);
  const animate = (template_animation_id: string) =>
    lab.call(key, "animate_character", { ...knight, template_animation_id }).text;
  const download = `${lab.url}/mcp/characters/${knight.character_id}/download`;
  animate("walking");
  assert.equal(animate("walking"), "already queued or complete (nothing re-queued)");
  assert.match(animate("backflip"), /^error: need 8 job slots but only 0 available \(8\/8 used\)/);
  assert.match(lab.call(key, "get_character", knight).text, /^status: completed[^]*^pending jobs \(8\):/m);
  assert.equal(await statusOf(download), 423);
  wait(30_000);
  assert.doesNotMatch(lab.call(key, "get_character", knight).text, /pending jobs/);
  assert.equal(await statusOf(download), 200);
});

simulatorTest("bills no failed direction, and lists it even after a retry", (lab, wait) => {
  const { key } = lab.addAccount();
  const knight = finishedKnight(lab, key);
  const walk = { ...knight, template_animation_id: "walking" };
  lab.call(key, "animate_character", walk, { fault: "heavy-load", direction: "north" });
  wait(30_000);
  lab.call(key, "animate_character", { ...walk, animation_group_id: lab.ledger[1]?.animationGroupId });
  wait(30_000);
  assert.deepEqual(lab.ledger.map(({ generations }) => generations), [2, 7, 1]);
  assert.match(lab.call(key, "get_character", knight).text, /\(1 group, 8 total\)[^]*failed jobs \(1\)/);
});

simulatorTest("gives each candidate once, and drops the review when none is left", (lab, wait) => {
  const { key } = lab.addAccount();
  const { id = "" } = lab.call(key, "create_1_direction_object", { description: "potion", size: 128 });
  const select = (indices: number[]) =>
    lab.call(key, "select_object_frames", { object_id: id, indices }).text;
  assert.match(select([0]), /^error: object is not in review/);
  wait(60_000);
  assert.match(select([0, 2]), /created \(2\)/);
  assert.match(select([2]), /^error: invalid indices/);
  select([1, 3]);
  assert.deepEqual([lab.assets.has(id), lab.assets.size], [false, 4]);
});

simulatorTest("serves images only to requests without a token", async (lab) => {
  const { key } = lab.addAccount();
  const url = /south: (\S+)/.exec(lab.call(key, "get_character", finishedKnight(lab, key)).text)?.[1] ?? "";
  assert.equal(await statusOf(url), 200);
  assert.equal(await statusOf(url, { authorization: `Bearer ${key}` }), 403);
});

function restClient(lab: PixelLabSimulator, key: string) {
  return async (line: string, body?: object) => {
    const [method, path] = line.split(" ");
    const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
    const response = await fetch(`${lab.url}/v2${path}`, { method, headers, body: JSON.stringify(body) });
    return { code: response.status, date: response.headers.get("date"), ...await response.json() };
  };
}

const KNIGHT = { description: "knight", image_size: { width: 48, height: 48 } };

simulatorTest("checks the token, then unknown keys at every depth, then rules", async (lab) => {
  const rest = restClient(lab, lab.addAccount().key);
  const faultsOf = async (body: object) => {
    const { code, detail } = await rest("POST /create-character-v3", { ...KNIGHT, ...body });
    assert.equal(code, 422);
    return typeof detail === "string" ? detail : detail.map(({ loc }: { loc: string[] }) => loc.join("."));
  };
  assert.equal((await restClient(lab, "wrong")("POST /create-character-v3", {})).code, 401);
  assert.deepEqual(await faultsOf({ size: 48 }), ["body.size"]);
  assert.deepEqual(await faultsOf({ reference_image: { base64: "", url: "" } }), [
    "body.reference_image.url",
  ]);
  assert.deepEqual(await faultsOf({ view: null }), ["body.view"]);
  assert.deepEqual(await faultsOf({ image_size: { width: 16, height: 32 } }), ["body.image_size.width"]);
  assert.equal(await faultsOf({ n_directions: 4 }), "n_directions=4 needs reference_image");
  assert.deepEqual(lab.ledger, []);
});

simulatorTest("shows a job's bill when it ends, and forgets the job after 8 hours", async (lab, wait) => {
  const rest = restClient(lab, lab.addAccount().key);
  const { background_job_id, character_id } = await rest("POST /create-character-with-4-directions", KNIGHT);
  const job = () => rest(`GET /background-jobs/${background_job_id}`);
  assert.deepEqual((await job()).usage, { type: "usd", usd: 0 });
  wait(60_000);
  assert.deepEqual((await job()).usage, { type: "generations", generations: 1 });
  wait(8 * 3_600_000);
  assert.equal((await job()).code, 404);
  const { size, rotation_urls: { south } } = await rest(`GET /characters/${character_id}`);
  assert.deepEqual([size.width, new URL(south).origin], [68, lab.imageHost.url]);
  assert.deepEqual([await statusOf(south), await statusOf(south, { "user-agent": "" })], [200, 403]);
});

simulatorTest("starts the directions that fit, refunds failures and refuses repeats", async (lab, wait) => {
  const { key } = lab.addAccount({ slots: 3 });
  const rest = restClient(lab, key);
  const character_id = lab.addFromWebsite(key, "/create-character-v3", KNIGHT);
  const animate = (more = {}) =>
    rest("POST /characters/animations", { character_id, action_description: "bow", ...more });
  lab.failNext("heavy-load", { direction: ["east", "north"] });
  const { directions, animation_group_id, background_job_ids } = await animate({
    directions: ["south", "east", "north", "west"],
  });
  assert.deepEqual(directions, ["south", "east", "north"]);
  assert.equal((await animate()).code, 500);
  wait(30_000);
  const [made, failed] = await Promise.all(
    background_job_ids.map((id: string) => rest(`GET /background-jobs/${id}`)),
  );
  assert.deepEqual([made.last_response.images.length, made.last_response.images[0].width], [9, 54]);
  assert.match(failed.last_response.detail, /heavy load/);
  assert.equal((await animate({ animation_group_id, directions: ["south"] })).code, 409);
  assert.equal((await animate({ animation_group_id, directions: ["east"] })).code, 200);
  assert.deepEqual(lab.ledger.map(({ price, refunded }) => [price, refunded]), [[1, 2], [1, 0]]);
});

simulatorTest("refunds a job that is cancelled while it waits, but not once it runs", async (lab, wait) => {
  const account = lab.addAccount({ generations: 10 });
  const rest = restClient(lab, account.key);
  lab.durations.queue = 5000;
  for (const delay of [0, 5000]) {
    const { background_job_id } = await rest("POST /create-character-v3", KNIGHT);
    wait(delay);
    assert.equal((await rest(`DELETE /background-jobs/${background_job_id}`)).status, "failed");
  }
  assert.deepEqual([account.generations, lab.slotsUsed(account.key)], [8, 0]);
});

simulatorTest("has outages that end, and a clock of its own", async (lab, wait) => {
  const rest = restClient(lab, lab.addAccount().key);
  lab.clockSkew = -2000;
  lab.outage({ ms: 60_000, only: "POST" });
  assert.equal((await rest("POST /create-character-v3", KNIGHT)).code, 503);
  wait(60_000);
  await rest("POST /create-character-v3", KNIGHT);
  const { characters, date } = await rest("GET /characters");
  assert.deepEqual(characters.map(({ created_at }: { created_at: string }) => created_at), [
    "2026-10-30T00:00:58.000000+00:00",
  ]);
  assert.equal(date, "Fri, 30 Oct 2026 00:00:58 GMT");
});

async function edgesOf({ image, corners }: { image: { base64: string }; corners: Record<string, string> }) {
  const edge = async (left: number, top: number, width: number, height: number) => {
    const pixels = sharp(Uint8Array.fromBase64(image.base64)).extract({ left, top, width, height }).raw();
    return (await pixels.toBuffer()).toString("hex");
  };
  const { NW, NE, SW, SE } = corners;
  return [
    [`across ${NW} ${NE}`, await edge(0, 0, 16, 1)],
    [`across ${SW} ${SE}`, await edge(0, 15, 16, 1)],
    [`down ${NW} ${SW}`, await edge(0, 0, 1, 16)],
    [`down ${NE} ${SE}`, await edge(15, 0, 1, 16)],
  ];
}

for (const path of ["/tilesets", "/tilesets-sidescroller"]) {
  simulatorTest(`draws ${path} whose edges are equal wherever their corners are`, async (lab) => {
    const { key } = lab.addAccount();
    const id = lab.addFromWebsite(key, path, {
      lower_description: "dirt",
      transition_description: "grass",
      transition_size: 0.25,
      ...path === "/tilesets" && { upper_description: "water" },
    });
    const { tileset } = await restClient(lab, key)(`GET ${path}/${id}`);
    const edges = (await Promise.all(tileset.tiles.map(edgesOf))).flat();
    // Four pairs of corners on each axis, and one row of pixels for each.
    assert.deepEqual([edges.length, new Set(edges.map(String)).size], [64, 8]);
    assert.equal(new Set(edges.map(([corners, pixels]) => `${corners?.split(" ")[0]} ${pixels}`)).size, 8);
    assert.deepEqual(lab.ledger, []);
  });
}

simulatorTest("chains tilesets by base tile, within one account", async (lab, wait) => {
  const rest = restClient(lab, lab.addAccount().key);
  const { tileset_id } = await rest("POST /create-tileset", {
    lower_description: "water",
    upper_description: "sand",
  });
  lab.switches.runningTileset = 404;
  assert.equal((await rest(`GET /tilesets/${tileset_id}`)).code, 404);
  wait(60_000);
  const first = await rest(`GET /tilesets/${tileset_id}`);
  const next = {
    lower_description: "shore",
    upper_description: "grass",
    lower_base_tile_id: first.metadata.terrain_ids.upper,
  };
  assert.equal((await restClient(lab, lab.addAccount().key)("POST /create-tileset", next)).code, 404);
  const chained = await rest("POST /create-tileset", next);
  wait(60_000);
  const second = await rest(`GET /tilesets/${chained.tileset_id}`);
  const imageOf = ({ tileset }: typeof first, id: string) =>
    tileset.tiles.find((tile: { id: string }) => tile.id === id).image;
  assert.deepEqual(imageOf(second, "0"), imageOf(first, "15"));
});

simulatorTest(
  "can give a job's images raw, too few at first, and a bill for a failure",
  async (lab, wait) => {
    const rest = restClient(lab, lab.addAccount().key);
    lab.switches.jobImages = "rgba";
    lab.failNext("short-images");
    lab.failNext("billed-failure");
    const [short, failed] = [
      await rest("POST /generate-image-v2", KNIGHT),
      await rest("POST /generate-image-v2", KNIGHT),
    ];
    wait(60_000);
    const images = async () =>
      (await rest(`GET /background-jobs/${short.background_job_id}`)).last_response.images;
    const reads = [await images(), await images(), await images()];
    assert.deepEqual(reads.map(({ length }) => length), [24, 24, 25]);
    assert.equal(atob(reads[2][0].base64).length, 48 * 48 * 4);
    const { status, usage } = await rest(`GET /background-jobs/${failed.background_job_id}`);
    assert.deepEqual([status, usage.generations], ["failed", 10]);
  },
);
