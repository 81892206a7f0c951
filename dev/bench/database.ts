/** What a request asks of the database: trips, which a caller waits for, and keys, which hosted KV bills. */
import assert from "node:assert/strict";
import { HOUR } from "../../common/clock.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import { EngineProbe } from "../harness/engine_probe.ts";
import { finishedCharacter } from "./contenders.ts";
import { figure, heading, median, row, timed } from "./measure.ts";
import { benchWorld } from "./servers.ts";
import { HANDSHAKE } from "./wire.ts";

const TRIP_MS = 50;
const SAMPLES = 5;
const AT_ONCE = 100;
const LIMITS = { dailyLimits: { pixellab: 1000, ark: 100 } };

async function requestRows(): Promise<void> {
  const probe = new EngineProbe();
  await using world = await benchWorld({ wrapEngine: probe.wrap, env: { ATELIER_RATE_LIMIT: "120" } });
  const { server } = world;
  const key = await world.accessKey(LIMITS);
  const bearer = world.studio.issueToken();
  const [keyed, studio] = [await world.connect({ server, key }), await world.connect({ server, bearer })];
  const { id } = await finishedCharacter(keyed);
  const post = (method: string, params: object, connection: object) => () =>
    world.post(method, params, { server, ...connection }).then((response) => response.text());
  const { params: handshake } = JSON.parse(HANDSHAKE);
  const requests: [string, () => Promise<unknown>][] = [
    ["Handshake, anonymous or with a Studio token", post("initialize", handshake, { bearer })],
    ["Handshake with an access key", post("initialize", handshake, { key })],
    ["`tools/list`, no session", post("tools/list", {}, {})],
    [
      "`tools/list` in a session",
      post("tools/list", {}, { headers: { "mcp-session-id": studio.sessionId } }),
    ],
    ["`get_credits` in a session", () => studio.call("get_credits")],
    ["`get_character` in a session", () => keyed.call("get_character", { character_id: id })],
    ["`create_character`", () => keyed.call("create_character", { description: "a knight", repeat: true })],
    [
      "`generate_images`, one image",
      () => keyed.call("generate_images", { prompt: "a lake", size: "1K", repeat: true }),
    ],
  ];
  const { operations } = server.app.db;
  const idle = (): Promise<unknown> => jobRunner(server.app).idle();
  for (const [label, request] of requests) {
    await request();
    await idle();
    const before = { ...operations };
    const samples: { ms: number; trips: number }[] = [];
    for (let count = 0; count < SAMPLES; count++) {
      probe.latencyMs = TRIP_MS;
      probe.reset();
      samples.push({ ms: await timed(request), trips: probe.tripsInSequence });
      probe.latencyMs = 0;
      await idle();
    }
    const keys = [operations.reads - before.reads, operations.writes - before.writes];
    row([
      label,
      median(samples.map(({ trips }) => trips)),
      figure(median(samples.map(({ ms }) => ms))),
      ...keys.map((count) => figure(count / SAMPLES)),
    ]);
  }
}

async function burstRow(): Promise<void> {
  const probe = new EngineProbe();
  await using world = await benchWorld({
    wrapEngine: probe.wrap,
    pixellab: { durations: { create: HOUR } },
    env: { ATELIER_POLL_SECONDS: "5" },
  });
  const client = await world.connect({ key: await world.accessKey(LIMITS) });
  probe.latencyMs = TRIP_MS;
  probe.reset();
  const create = async (at: number): Promise<void> =>
    assert.ok((await client.call("create_character", { description: `knight ${at}` })).id);
  const times = await Promise.all(Array.from({ length: AT_ONCE }, (_, at) => timed(() => create(at))));
  row([`${AT_ONCE} \`create_character\` at once`, probe.tripsInSequence, figure(median(times)), "–", "–"]);
  probe.latencyMs = 0;
}

export async function benchDatabase(): Promise<void> {
  heading(`With the database ${TRIP_MS} ms away`, [
    "Request",
    "Trips in sequence",
    "Median, ms",
    "Keys read",
    "Keys written",
  ]);
  await requestRows();
  await burstRow();
}
