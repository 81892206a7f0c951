import { createAccessKey } from "../../core/accounts/access_keys.ts";
import { startWorld, type WorldOptions } from "../../dev/harness/world.ts";
import { Connector } from "./_connector.ts";
import { Visitor } from "./_visitor.ts";

export async function setUp(options?: WorldOptions) {
  const world = await startWorld({
    studio: { faults: { onlyResource: "https://mcp.dreamboothstudio.com/mcp", rotateRefreshTokens: true } },
    ...options,
  });
  const { db } = world.server.app;
  const { key: { id: keyId }, token: key } = await createAccessKey(db, { name: "Team" });
  const chat = await Connector.register(world, {}, "/mcp");
  const person = new Visitor();
  const signIn = (entered: Record<string, string>) => person.signIn(world, chat, entered);
  const { studio } = world;
  return {
    world,
    studio,
    db,
    key,
    keyId,
    chat,
    person,
    signIn,
    [Symbol.asyncDispose]: () => world[Symbol.asyncDispose](),
  };
}
