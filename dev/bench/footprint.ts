/** What a request costs besides time: memory, and the KV operations that Deploy bills. */
import assert from "node:assert/strict";
import { jobRunner } from "../../core/jobs/runner.ts";
import { spawnServer } from "../harness/process.ts";
import type { World } from "../harness/world.ts";
import { figure, heading, memoryMb, row } from "./measure.ts";
import { JSON_HEADERS } from "./requests.ts";
import { atelier } from "./servers.ts";
import { HANDSHAKE, HttpConnection } from "./wire.ts";

export async function benchMemory(world: World): Promise<void> {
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
  heading("Resident memory after anonymous handshakes, in MB", ["10,000", "100,000", "Growth"]);
  row([early, late, late - early].map(figure));
}

export async function benchKvOperations(world: World): Promise<void> {
  const server = await world.start({ ATELIER_RATE_LIMIT: "120" });
  const key = await world.accessKey();
  const bearer = world.studio.issueToken();
  const [keyed, studio] = [await world.connect({ server, key }), await world.connect({ server, bearer })];
  const { id } = await keyed.call("create_character", { description: "a knight" });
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
  heading("KV keys read and written for each request, mean of 10, with the default rate limit", [
    "Request",
    "Reads",
    "Writes",
  ]);
  const { operations } = server.app.db;
  for (const [label, request] of requests) {
    await request();
    await jobRunner(server.app).idle();
    const before = { ...operations };
    for (let count = 0; count < 10; count++) await request();
    await jobRunner(server.app).idle();
    row([
      label,
      figure((operations.reads - before.reads) / 10),
      figure((operations.writes - before.writes) / 10),
    ]);
  }
}
