import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Failure } from "../../common/errors.ts";
import { parseDay, parsePeriod } from "../../core/studio/dates.ts";

Deno.test("ordinary spellings of a date mean the same day", () => {
  const spellings = [
    "2026-08-17",
    "\uFEFF 2026-8-17\r\n",
    "2026/08/17",
    "2026.08.17",
    "2026–08–17",
    "20260817",
    "17/08/2026",
    "8/17/2026",
    "17 August 2026",
    "17-AUG-2026",
    "Aug 17th, 2026",
    "17 Agustus 2026",
    "2026-08-17T00:00:00.000Z",
    "2026-08-17T23:59:59+07:00",
    "2026-08-17 09:30",
  ];
  for (const spelling of spellings) assert.equal(parseDay("from", spelling), "2026-08-17", spelling);
  assert.equal(parseDay("from", "05/05/2026"), "2026-05-05");
});

Deno.test("an ambiguous date is refused with both readings", () => {
  assert.throws(
    () => parseDay("from", "03/04/2026"),
    /from "03\/04\/2026" could be 2026-04-03 or 2026-03-04/,
  );
});

Deno.test("what is not one calendar day is refused", () => {
  for (
    const value of ["2026-02-30", "2026-13-01", "2026-08", "last week", "17/08/26", "1 ju 2026", "0026-01-01"]
  ) {
    assert.throws(() => parseDay("to", value), /is not a calendar date/, value);
  }
});

Deno.test("a period that ends before it starts is refused", () => {
  assert.throws(
    () => parsePeriod({ from: "2026-09-02", to: "1 Sep 2026" }),
    /from \(2026-09-02\) is after to/,
  );
  assert.deepEqual(parsePeriod({ from: undefined, to: "1 Sep 2026" }), [undefined, "2026-09-01"]);
});

Deno.test("any day survives being written out in English or Indonesian", async () => {
  const days = fc.date({ min: new Date("2000-01-01"), max: new Date("2099-12-31"), noInvalidDate: true });
  const locales = fc.constantFrom("en-US", "en-GB", "id-ID");
  await fc.assert(
    fc.property(
      days,
      locales,
      fc.constantFrom("long" as const, "medium" as const),
      (date, locale, dateStyle) => {
        const written = date.toLocaleDateString(locale, { dateStyle, timeZone: "UTC" });
        assert.equal(parseDay("from", written), date.toISOString().slice(0, 10));
      },
    ),
    { seed: 3, numRuns: 300 },
  );
});

Deno.test("any text gives a day or a clear refusal", async () => {
  const pieces = fc.constantFrom("2026", "12", "31", "0", "may", "-", "/", " ", "T", ":", "x");
  await fc.assert(
    fc.property(fc.array(pieces, { maxLength: 7 }), (parts) => {
      try {
        assert.match(parseDay("from", parts.join("")), /^\d{4}-\d\d-\d\d$/);
      } catch (error) {
        assert.ok(error instanceof Failure && error.code === "invalid_arguments");
      }
    }),
    { seed: 3, numRuns: 1000 },
  );
});
