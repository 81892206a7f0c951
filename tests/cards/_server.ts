import type { Args, TestClient } from "../../dev/harness/client.ts";
import type { World } from "../../dev/harness/world.ts";
import { type Chat, type Showing, type ShownCard, until } from "./_chat.ts";

interface UseOptions {
  bridge?: Showing["bridge"];
  via?: TestClient;
}

/** Shows the real server's results in its cards. Each `step` ends by checking that nothing escaped. */
export function withServer(chat: Chat, t: Deno.TestContext, world: World, client: TestClient) {
  let lastCall: Promise<unknown> | undefined;
  const host = { isOffline: false };
  const listed = client.tools();

  /** As a chat client does: calls the tool, reads the card that it names, and shows it under its own CSP. */
  async function use(name: string, args: Args = {}, { bridge = "standard", via = client }: UseOptions = {}) {
    const tool = (await listed).find((tool) => tool.name === name);
    const uri = bridge === "openai" ? tool._meta["openai/outputTemplate"] : tool._meta.ui.resourceUri;
    const [resource] = (await via.sdk.readResource({ uri })).contents;
    const result = await via.raw(name, args);
    function callTool(name: string, args: Args) {
      if (host.isOffline) return Promise.reject(new Error("Failed to fetch"));
      // The card's waits are cut short, so that the test need not sit through them.
      const call = via.raw(name, { ...args, ..."wait_seconds" in args && { wait_seconds: 0 } });
      lastCall = call.catch(() => {});
      return call;
    }
    const showing = { html: resource.text, csp: resource._meta.ui.csp, tool, result, bridge, callTool };
    /** As when the conversation is opened again: the card gets its first result once more. */
    const reload = (changes?: Partial<Showing>) => chat.show({ ...showing, ...changes });
    return { ...await reload(), reload, result, data: result.structuredContent };
  }

  /** Hurries the card's pauses until the text shows. The server's time moves only where a job waits for it. */
  const comesToShow = (card: ShownCard, text: string, serverStepMs = 0) =>
    until(async () => {
      if ((await card.text()).includes(text)) return true;
      await lastCall;
      world.clock.skip(serverStepMs);
      await chat.page.clock.fastForward(1000);
    }).catch(async (cause) => {
      throw new Error(`"${text}" never showed in: ${await card.text()}`, { cause });
    });
  const step = (name: string, body: () => Promise<void>) =>
    t.step(name, () => body().then(chat.assertContained));
  return { host, use, comesToShow, step };
}
