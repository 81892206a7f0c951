/** Requests a second that no baseline serves, on each runtime and database. */
import { postgresEnv } from "../harness/postgres.ts";
import { spawnServer } from "../harness/process.ts";
import { CREDITS, finishedCharacter, modern, tool } from "./contenders.ts";
import { heading, race, row, showRate } from "./measure.ts";
import { atelier, benchWorld, packedAtelier } from "./servers.ts";

export async function benchAlone(): Promise<void> {
  await using onFile = await benchWorld();
  await using onPostgres = await benchWorld({ env: postgresEnv() });
  const setUps = [
    { world: onFile, launch: atelier(onFile) },
    { world: onFile, launch: await packedAtelier(onFile) },
    { world: onPostgres, launch: atelier(onPostgres) },
  ];
  const columns = await Promise.all(setUps.map(async ({ world, launch }, index) => {
    const server = await spawnServer(launch);
    const key = await world.accessKey({ workspace: `column-${index}` });
    const { id, get } = await finishedCharacter(await world.connect({ key, server }));
    const contenders = [
      modern(server, CREDITS, world.studio.issueToken("device")),
      modern(server, get, key),
      modern(server, tool("get_character", { character_id: id }, ""), key),
      modern(server, tool("list_assets", {}, ""), key),
    ];
    return { server, contenders };
  }));
  const rows = [
    ["`get_credits`", CREDITS.expected],
    ["`get_character`", '"done":true'],
    ["`get_character` with its picture", '"type":"image"'],
    ["`list_assets`", "a knight"],
  ] as const;
  heading("By runtime and database: requests a second (p99)", [
    "Request",
    "Deno, file",
    "Node, file",
    "Deno, PostgreSQL",
  ]);
  for (const [index, [label, expected]] of rows.entries()) {
    row([label, ...(await race(columns.map(({ contenders }) => contenders[index]), expected)).map(showRate)]);
  }
  await Promise.all(columns.map(({ server }) => server.kill()));
}
