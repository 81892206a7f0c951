import assert from "node:assert/strict";
import * as fc from "fast-check";
import { failureInReply, findResponse } from "../../clients/pixellab/mcp.ts";
import { failureOfStatus, PixelLabRefusal } from "../../clients/pixellab/refusals.ts";
import { UnknownOutcome } from "../../common/errors.ts";

function verdict(text: string, isError = false) {
  const failure = failureInReply(text, isError, true);
  return failure instanceof PixelLabRefusal ? failure.reason : failure?.code;
}

Deno.test("MCP refusals are recognised by their words, flagged or not", () => {
  const expected = {
    "Error calling tool 'get_balance': 401: Invalid API token": "bad_key",
    "error: need 8 job slots but only 6 available (14/20 used)\n\nhint: wait": "slots",
    "error: rate limit exceeded (1/1 jobs)": "slots",
    "error: no generations or credits remaining for character": "quota",
    "no generations or credits remaining": "quota",
    "Character not found": "not_found",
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

const reply = (status: number, detail?: unknown) => ({ status, text: JSON.stringify({ detail }) });

Deno.test("a slot refusal reveals the account's limit", () => {
  const refusals = [
    failureInReply("error: need 8 job slots but only 6 available (14/20 used)", false, true),
    failureOfStatus(reply(429, "Maximum 20 concurrent background jobs (Tier 3)"), true),
  ];
  for (const refusal of refusals) assert.equal(refusal instanceof PixelLabRefusal && refusal.slotLimit, 20);
});

Deno.test("only a stated refusal counts as unbilled, and only a free call is retried after a server error", () => {
  for (const status of [303, 408, 500, 502, 503, 504]) {
    assert.ok(failureOfStatus(reply(status, "Oops"), true) instanceof UnknownOutcome, `${status}`);
    assert.equal(failureOfStatus(reply(status), false).retryable, true);
  }
  assert.ok(
    failureOfStatus(reply(500, "Failed to start any animation jobs"), true) instanceof PixelLabRefusal,
  );
  assert.equal(failureOfStatus(reply(529), true, 7000).retryAfterMs, 7000);
});

Deno.test("a schema fault is told without the input that it quotes, and a proxy's 404 is no missing asset", () => {
  const faults = [{ loc: ["body", "image_size", "width"], msg: "Too small", input: "SECRET" }];
  assert.equal(
    failureOfStatus(reply(422, faults), true).message,
    "PixelLab refused: image_size.width: Too small",
  );
  assert.equal(failureOfStatus({ status: 404, text: "<html>" }, false).code, "upstream_error");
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
      const json = JSON.stringify({ jsonrpc: "2.0", id: 1, result: { content: [{ text }] } });
      const stream = `${before.join("")}event: message\ndata: ${json}${end}`.replaceAll("\n", newline);
      for (const body of [json, stream]) {
        assert.deepEqual(findResponse(body)?.result, { content: [{ text }] });
      }
    }),
    { seed: 4 },
  );
  assert.equal(findResponse('data: {"id":1,"resu'), undefined);
});
