import assert from "node:assert/strict";
import { cards } from "../../widgets/dist/cards.ts";
import { samples } from "../../widgets/preview/samples/all.ts";
import { resultOf, type Sample } from "../../widgets/preview/samples/sample.ts";
import { type Chat, type Showing, type ShownCard, until } from "./_chat.ts";

/** Shows the preview's samples in the committed cards. Each `step` ends by checking that nothing escaped. */
export function withSamples(chat: Chat, t: Deno.TestContext) {
  const all = samples(`${chat.origin}/art`);

  function find(card: string, name: string): Sample {
    const sample = all.find((sample) => sample.card === card && sample.name === name);
    assert.ok(sample, name);
    return sample;
  }
  const show = (sample: Sample, more?: Partial<Showing>) =>
    chat.show({
      html: cards[sample.card] ?? "",
      csp: { resourceDomains: [chat.origin] },
      result: resultOf(sample),
      saved: sample.saved,
      ...more,
    });
  const step = (name: string, body: () => Promise<void>) =>
    t.step(name, () => body().then(chat.assertContained));
  const hurryUntil = (card: ShownCard, text: string) =>
    until(async () => (await chat.page.clock.fastForward(2000), (await card.text()).includes(text)));
  async function assertQuiet(card: ShownCard) {
    const before = card.calls.length;
    for (let turn = 0; turn < 3; turn++) await chat.page.clock.fastForward(10_000);
    assert.equal(card.calls.length, before);
  }
  return { all, find, show, step, hurryUntil, assertQuiet };
}
