import assert from "node:assert/strict";
import { toCsv } from "../../common/csv.ts";

Deno.test("CSV has a byte order mark, CRLF, and quotes where a cell needs them", () => {
  assert.equal(
    toCsv([["Café", 'say "hi"', "a,b", "two\nlines"], [-1.5, undefined, "", 0]]),
    '\ufeffCafé,"say ""hi""","a,b","two\nlines"\r\n-1.5,,,0\r\n',
  );
});

Deno.test("no text in a CSV is a live formula", () => {
  for (const text of ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "\u200b=1", "＝1"]) {
    assert.match(toCsv([[text]]), /^\ufeff"?'/, JSON.stringify(text));
  }
});
