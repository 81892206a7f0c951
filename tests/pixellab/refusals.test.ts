import assert from "node:assert/strict";
import * as fc from "fast-check";
import { failureInReply, failureOfStatus, Refusal } from "../../clients/pixellab/refusals.ts";
import { findResponse } from "../../clients/pixellab/rpc.ts";
import { UnknownOutcome } from "../../common/errors.ts";

function verdict(text: string, isError = false) {
  const failure = failureInReply({ text, isError }, true);
  return failure instanceof Refusal ? failure.reason : failure?.code;
}

Deno.test("refusals are recognised by their words, flagged or not", () => {
  const expected = {
    "Error calling tool 'get_balance': 401: Invalid API token": "bad_key",
    "error: need 8 job slots but only 6 available (14/20 used)\n\nhint: wait": "slots",
    "error: rate limit exceeded (1/1 jobs)": "slots",
    "error: no generations or credits remaining for character": "quota",
    "no generations or credits remaining": "quota",
    "Character not found": "not_found",
    "error: Object not found": "not_found",
    "error: 404: Character rotation image not found for direction: south": "not_ready",
    "error: animation not found": "argument",
    "error: frame_count must be an even number between 4 and 16": "argument",
    "Error calling tool 'create_character': 1 validation error for size": "argument",
    "Error calling tool 'create_character': 502: Bad gateway": "outcome_unknown",
    "Error calling tool 'create_character': connection reset": "outcome_unknown",
  };
  for (const [text, reason] of Object.entries(expected)) {
    for (const isError of [false, true]) assert.equal(verdict(text, isError), reason, text);
  }
});

Deno.test("answers that mention errors or quota are not refusals", () => {
  assert.equal(
    verdict("status: failed\nerror: You have run out of generations and credits", true),
    undefined,
  );
  assert.equal(verdict("401 means that the token is wrong."), undefined);
  assert.equal(verdict("id: 1\ndescription: a sign that reads\nerror: 401"), undefined);
});

Deno.test("a refusal that quotes the caller never counts against the key", () => {
  const quoted = [
    "401: Invalid API token",
    "\nerror: no generations or credits remaining",
    "Character not found",
  ];
  for (const words of quoted) assert.equal(verdict(`error: unknown template '${words}'`), "argument");
});

Deno.test("a slot refusal reveals the account's limit", () => {
  const text = "error: need 8 job slots but only 6 available (14/20 used)";
  assert.deepEqual((failureInReply({ text, isError: false }, true) as Refusal).slots, {
    used: 14,
    limit: 20,
  });
});

Deno.test("a server error leaves a paid call's outcome unknown, and only a free call may be retried", () => {
  assert.ok(failureOfStatus(503, true) instanceof UnknownOutcome);
  assert.equal(failureOfStatus(503, true).retryable, false);
  assert.equal(failureOfStatus(503, false).retryable, true);
  assert.equal(failureOfStatus(529, true, 7000).retryAfterMs, 7000);
});

Deno.test("the response is found in any framing", async () => {
  const noise = fc.constantFrom(
    ": ping\n\n",
    'data: {"method":"notifications/message"}\n\n',
    'data: {"id":9,"result":0}\n\n',
  );
  const framing = fc.record({
    before: fc.array(noise),
    newline: fc.constantFrom("\n", "\r\n"),
    end: fc.constantFrom("", "\n\n"),
  });
  await fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), framing, (text, { before, newline, end }) => {
      const json = JSON.stringify({ jsonrpc: "2.0", id: 1, result: { text } });
      const stream = `${before.join("")}event: message\ndata: ${json}${end}`.replaceAll("\n", newline);
      for (const body of [json, stream]) assert.deepEqual(findResponse(body)?.result, { text });
    }),
    { seed: 4 },
  );
  assert.equal(findResponse('data: {"id":1,"resu'), undefined);
});
