import assert from "node:assert/strict";
import { resultOf } from "../../widgets/preview/samples/sample.ts";
import { browserTest } from "../../dev/harness/browser.ts";
import { openChat, until } from "./_chat.ts";
import { withSamples } from "./_samples.ts";

browserTest("cards, following work whose end is in doubt", async (browser, t) => {
  await using chat = await openChat(browser);
  const { page } = chat;
  const { find, show, step, hurryUntil, assertQuiet } = withSamples(chat, t);
  const running = find("generation", "frame, running");
  const drawn = find("generation", "frame, drawn");
  const down = resultOf({ failure: { code: "upstream_error", message: "Studio is down." } });

  await step("polling stops at teardown", async () => {
    const card = await show(running, { callTool: () => resultOf(running) });
    await until(async () => (await page.clock.fastForward(2000), card.calls.length >= 2));
    await card.tearDown();
    await card.shows("Still working");
    await assertQuiet(card);
  });

  await step("three failed polls stop the card without failing the job, and it can be resumed", async () => {
    let reply = down;
    const card = await show(running, { callTool: () => reply });
    await hurryUntil(card, "Still working");
    await assertQuiet(card);
    assert.equal(card.calls.length, 3);
    reply = resultOf(drawn);
    await card.frame.getByRole("button", { name: "Check again" }).click();
    await card.shows("Not saved yet");
  });

  await step("a job that the server has forgotten is no longer tracked, not failed", async () => {
    const { replies: [data] = [] } = find("generation", "frame, no longer tracked");
    const card = await show(running, { callTool: () => resultOf({ data }) });
    await card.shows("No longer tracked");
    await assertQuiet(card);
  });

  await step("a sign-in link that has run out is not offered again, even after a reload", async () => {
    const callTool = () => resultOf({ data: { phase: "waiting" } });
    const first = await show(find("connect-account", "idle"), { callTool });
    const [saved] = await first.requests("save");
    await page.clock.fastForward("05:01");
    await first.shows("This link has expired");
    const reloaded = await show(find("connect-account", "idle"), { callTool, saved });
    assert.equal(await reloaded.frame.getByRole("link").count(), 0);
    await reloaded.frame.getByRole("button", { name: "Get a new link" }).click();
    assert.match(String(await reloaded.requests("message")), /give me a new/);
  });

  await step("a gallery that is no longer tracked does not say that it is working", async () => {
    const sample = find("gallery", "no longer tracked");
    const card = await show(sample, { callTool: () => resultOf({ data: sample.replies?.[0] }) });
    await card.shows("No longer tracked");
    assert.doesNotMatch(await card.text(), /Working/);
  });

  await step("a call that window.openai never answers does not leave a spinner for ever", async () => {
    const card = await show(running, { bridge: "openai", callTool: () => new Promise(() => {}) });
    await until(
      async () => (await page.clock.fastForward(30_000), (await card.text()).includes("Still working")),
    );
    assert.equal(card.calls.length, 3);
  });

  await step("a job that waits for a sign-in can be checked again once its polls have failed", async () => {
    let reply = down;
    const card = await show(find("generation", "booth, waiting for a sign-in"), { callTool: () => reply });
    await hurryUntil(card, "Check again");
    reply = resultOf(find("generation", "booth, created"));
    await card.frame.getByRole("button", { name: "Check again" }).click();
    await card.shows("Open booth");
  });

  await step("the sign-in card outlasts failed polls only for as long as its link", async () => {
    const card = await show(find("connect-account", "idle"), { callTool: () => down });
    await until(async () => (await page.clock.fastForward(2000), card.calls.length >= 5));
    await page.clock.fastForward("05:01");
    await card.shows("This link has expired");
    await assertQuiet(card);
  });

  await step("the sign-in card gives the real reason why a link for writing fell short", async () => {
    const idle = find("connect-account", "idle");
    for (
      const [data, text] of [
        [{ phase: "connected", access: "read", reason: "link_expired" }, "This link has expired"],
        [{ phase: "connected", access: "read", reason: "read_only" }, "Connected for reading only"],
        [{ phase: "expired", reason: "declined" }, "The sign-in was declined"],
        [{ phase: "expired", reason: "studio_failed" }, "Studio could not complete"],
        [{ phase: "idle" }, "cancelled, or the server restarted"],
        [{ phase: "connected", access: "write" }, "Connected to"],
      ] as const
    ) {
      const card = await show({ ...idle, data: { ...idle.data, access: "write" } }, {
        callTool: () => resultOf({ data }),
      });
      await card.shows(text);
    }
  });

  await step("the sign-in card follows a second try, for as long as its link lasts", async () => {
    let data: Record<string, string> = { phase: "expired", reason: "declined" };
    const declined = async () => {
      const card = await show(find("connect-account", "idle"), { callTool: () => resultOf({ data }) });
      await card.shows("The sign-in was declined");
      return card;
    };
    const abandoned = await declined();
    await page.clock.fastForward("05:01");
    await until(async () => {
      const before = abandoned.calls.length;
      await page.clock.runFor(5000);
      return abandoned.calls.length === before;
    });
    await assertQuiet(abandoned);
    const retried = await declined();
    data = { phase: "connected" };
    await hurryUntil(retried, "Connected to");
  });

  await step("a host's timeout may have gone through", async () => {
    await (await show(find("write-result", "the host gave up"))).shows("It may have gone through");
  });

  await step("a read that the host gave up on simply did not work", async () => {
    await (await show({ ...find("write-result", "the host gave up"), card: "revenue" })).shows(
      "That did not work",
    );
  });
});
