import assert from "node:assert/strict";
import { Refusal } from "../../common/errors.ts";
import { refusal } from "../../clients/studio/refusals.ts";
import { ROUTES } from "../../clients/studio/routes.ts";
import { newDraft, runJob, signedIn } from "./support.ts";

Deno.test("a redraw is new work once another redraw or an edit has changed the draft, and a resend is not", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const redraw = (instruction: string) =>
    runJob(t.client, "refine_booth", { draftId, what: "app-background", instruction });
  const blue = await redraw("blue");
  assert.equal((await redraw("blue")).jobId, blue.jobId);
  await redraw("red");
  const blueAgain = await redraw("blue");
  assert.equal(blueAgain.draft.remainingRegens, 2);
  assert.equal((await redraw("blue")).jobId, blueAgain.jobId);
  await t.client.call("update_booth_draft", { draftId, title: "Edited" });
  const { draft } = await redraw("blue");
  assert.deepEqual([draft.title, draft.remainingRegens], ["Edited", 1]);
});

Deno.test("a frame is drawn blue, red and blue again, but not twice for a resend", async () => {
  await using t = await signedIn();
  const { threadId } = await runJob(t.client, "start_frame", { prompt: "ferns", layout: "strip-3" });
  for (const prompt of ["blue", "blue", "red", "blue", "blue"]) {
    await runJob(t.client, "refine_frame", { threadId, prompt });
  }
  assert.deepEqual(t.studio.ledger().map(({ label }) => label), ["ferns", "blue", "red", "blue"]);
});

Deno.test("only a reply that says the work was not done counts as a refusal", () => {
  const replies = [
    [400, "Bad prompt", true],
    [401, "Unauthorized", true],
    [404, "Draft not found", true],
    [409, "Taken", true],
    [429, "Regeneration limit reached", true],
    [500, "Generation failed", true],
    [500, "Internal server error", false],
    [504, "Generation failed", false],
  ] as const;
  for (const [status, error, isRefusal] of replies) {
    const reply = { status, ok: false, headers: new Headers(), text: JSON.stringify({ error }) };
    assert.equal(refusal(ROUTES.generateDraft, reply) instanceof Refusal, isRefusal, `${status} ${error}`);
  }
});
