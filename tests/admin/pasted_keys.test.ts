/** Which words of a paste are taken as a provider's keys. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { pastedKeys } from "../../core/admin/pasted_keys.ts";

Deno.test("a list gives the same keys however it is separated and decorated", async () => {
  const separator = fc.constantFrom(
    ",",
    ", ",
    ";",
    " ",
    "\t",
    "\n",
    "\r\n",
    "\r",
    " | ",
    "，",
    "、",
    "\u00a0",
    "\n\n",
  );
  const decoration = fc.constantFrom(
    "K",
    '"K"',
    "'K'",
    "`K`",
    "“K”",
    "- K",
    "1. K",
    "Bearer K",
    "\ufeffK",
    "K\u200b",
    "[K]",
    "main=K",
    "key: K.",
    "KEY2=K",
    "Key #1: K",
    "#2 K",
    "a@example.com----K",
  );
  await fc.assert(
    fc.property(
      fc.uniqueArray(fc.uuid(), { minLength: 1 }),
      separator,
      decoration,
      (keys, between, around) => {
        const text = [...keys, ...keys].map((key) => around.replace(/\bK\b/, key)).join(between);
        assert.deepEqual(pastedKeys(text, "ark"), { keys, skipped: [] });
      },
    ),
    { seed: 7 },
  );
});

Deno.test("of a pasted .env file, only the provider's own keys are taken", () => {
  const [a, b, c, d] = Array.from({ length: 4 }, () => crypto.randomUUID());
  const file = `# ${d}\nexport PIXELLAB_API_KEYS="${a},${b}" # main\nARK_API_KEY=${c}\n` +
    `ARK_BASE_URL=https://ark.example.com/api/v3\nATELIER_SECRET=${d}\nPORT=8080\n`;
  assert.deepEqual(pastedKeys(file, "pixellab").keys, [a, b]);
  assert.deepEqual(pastedKeys(file, "ark").keys, [c]);
  assert.deepEqual(pastedKeys(file, "ark").skipped.map(({ word }) => word), [d, a, b, d]);
});

Deno.test("what may be another service's secret is never taken, and never dropped without a reason", () => {
  const lines = [
    "bob_key = K",
    'OPENAI_API_KEY="K"',
    "export TOKEN=K",
    '  "STRIPE_SECRET": "K",',
    "db_password: K",
    "password: K",
    "OpenAI key: K",
    "PixelLab: K",
    "ARK_ENDPOINT_ID=K",
    "sk-K",
    "r8_K",
    "Heroku: K",
    "heroku-prod K",
    "K (Postmark)",
    "通义: K",
    "# was K",
    "https://example.com/?token=K",
  ];
  fc.assert(
    fc.property(fc.uuid(), fc.uuid(), fc.constantFrom(...lines), (own, other, line) => {
      fc.pre(own !== other);
      const { keys, skipped } = pastedKeys(`${own}\r\n${line.replace(/K(?![A-Z_])/, other)}`, "ark");
      assert.deepEqual(keys, [own]);
      assert.deepEqual(skipped.map(({ word, reason }) => [word.includes(other), reason.slice(0, 7)]), [[
        true,
        "Line 2:",
      ]]);
    }),
    { seed: 7, numRuns: 300 },
  );
  const key = crypto.randomUUID();
  const account = pastedKeys(`a@example.com----correct-horse-battery----${key}`, "ark");
  assert.deepEqual([account.keys, account.skipped[0]?.word], [[key], "correct-horse-battery"]);
  assert.deepEqual(pastedKeys(`ARK_API_KEY=sk-${key}`, "ark").keys, [`sk-${key}`]);
});

const OTHER_FORMS = [
  "0123456789abcdef0123456789abcdef",
  "sk-proj-AbCdEf0123456789_xYz-",
  "pl_live_abc123def456",
  "ark_live_0123456789",
  "wJalrXUtnFEMI/K7MDENG+bPxRfiCY0123==",
  "eyJhbGciOi.eyJzdWIiOiIx.c2lnbmF0dXJl",
  "a1b2c3d4:e5f6a7b8c9d0",
  "Zx9---q7!Lm2$Pw4#Rt6*Yu8@k",
];

Deno.test("one key of any form is taken whole, however it is copied", () => {
  for (const key of OTHER_FORMS) {
    for (const around of ["K", "\ufeff K \r\n\r\n", '"K",', "“K”", "- K", "Bearer K", "API key: K."]) {
      for (const provider of ["ark", "pixellab"] as const) {
        assert.deepEqual(
          pastedKeys(around.replace("K", () => key), provider),
          { keys: [key], skipped: [] },
          around,
        );
      }
    }
  }
  const key = crypto.randomUUID();
  const others = [
    "OPENAI_API_KEY=K",
    "TOKEN=K",
    "Heroku:K",
    "Heroku K",
    "通义 K",
    "#K",
    "https://example.com/K",
  ];
  for (const other of [...others, "a@example.com----correct-horse-battery", "PIXELLAB_API_KEYS="]) {
    assert.deepEqual(pastedKeys(other.replace(/K$/, key), "ark").keys, [], other);
  }
});

Deno.test("a skipped key is taken once its line is written as the message says", () => {
  const usual = crypto.randomUUID();
  for (const key of OTHER_FORMS) {
    for (const before of [`${usual}\n`, `${usual}\n# OpenAI\n`]) {
      const { keys, skipped } = pastedKeys(before + key, "pixellab");
      assert.deepEqual([keys, skipped.length], [[usual], 1], key);
      const advice = skipped[0]?.reason.split("write its line as ")[1] ?? "";
      const mended = pastedKeys(before + advice.replace("<the key>", () => key), "pixellab");
      assert.deepEqual(mended, { keys: [usual, key], skipped: [] });
    }
  }
});

Deno.test("a heading speaks for the lines below it, until the next", () => {
  const [a, b, c] = Array.from({ length: 3 }, () => crypto.randomUUID());
  for (const other of ["PixelLab:", "# OpenAI", "## PixelLab keys", "Heroku", "[postmark]"]) {
    for (const own of ["Ark:", "# Seedream", "Backup keys", "Ark keys of the team"]) {
      const { keys, skipped } = pastedKeys(`${a}\n${other}\n\n- ${b}\n${own}\n${c}`, "ark");
      assert.deepEqual([keys, skipped.map(({ word }) => word)], [[a, c], [b]], `${other} ${own}`);
    }
  }
  assert.deepEqual(pastedKeys(`PORT=8080\n# bought in May\n${a}\nark-${b}-1f`, "ark").keys, [
    a,
    `ark-${b}-1f`,
  ]);
});

Deno.test("the provider's name does not speak for the next setting or label on its line", () => {
  const [key, other] = [crypto.randomUUID(), crypto.randomUUID()];
  const lines = [
    ...[";", ",", "&", "|", "\\n"].map((between) => `ARK_API_KEY=${key}${between}OPENAI_API_KEY=${other}`),
    `ARK_API_KEY="${key}";PIXELLAB_API_KEY="${other}"`,
    `ARK_API_KEY="${key}","heroku":"${other}"`,
    `Ark: ${key}, Heroku: ${other}`,
    `Ark production: ${key} Postmark ${other}`,
  ];
  for (const line of lines) {
    const { keys, skipped } = pastedKeys(line, "ark");
    assert.deepEqual([keys, skipped.map(({ word }) => word)], [[key], [other]], line);
  }
  for (const line of [`Ark: ${key}, backup: ${other}`, `ARK_API_KEY=${key};ARK_API_KEY_2=${other}`]) {
    assert.deepEqual(pastedKeys(line, "ark"), { keys: [key, other], skipped: [] }, line);
  }
  const padded = ["c2VjcmV0c2VjcmV0c2U=", "b3RoZXJvdGhlcm90aA==", "dGhpcmR0aGlyZHRoaXI="];
  assert.deepEqual(pastedKeys(`ARK_API_KEY=${padded.join()}`, "ark").keys, padded);
});

Deno.test("a full stop or a shell's backslash after a setting is no part of its key", () => {
  const key = crypto.randomUUID();
  for (const end of [".", "\\"]) assert.deepEqual(pastedKeys(`ARK_API_KEY=${key}${end}`, "ark").keys, [key]);
});
