import assert from "node:assert/strict";
import * as fc from "fast-check";
import { publicRows } from "../../clients/studio/rows.ts";

Deno.test("rows keep their business fields and lose guests' details, under any key and at any depth", () => {
  const business = {
    _id: "081234567890123456789012",
    createdAt: "2026-08-01T10:00:00.000Z",
    amount: 62500000,
    net_amount: "62000000.50",
    packageName: "Gold",
    orderId: "DB-0812345678-A",
    guestCount: 4,
    emailSent: true,
    project: { name: "Mall Kiosk @ PVJ" },
    projectId: { _id: "66a1b2c3d4e5f60718293a4b", title: "Wedding 2026-08-17" },
    balanceAfter: 1250000000,
    totalPrints: 4,
    copies: 2,
    validTo: "2026-09-01",
    externalId: "123456789012345678901234",
    voucherCode: "MERDEKA-17",
    failureReason: "card_declined",
    emailSentAt: "2026-08-01T10:05:00Z",
    prints: [{ copies: 2, frame: { title: "Floral 0817 2026" }, job: { printer: { retries: 0, ok: true } } }],
  };
  const row = {
    ...business,
    name: "A guest",
    pemesan: "A guest",
    nomor: 628123456789,
    email: "guest@example.com",
    guest_phone: 628123456789,
    customerName: "A guest",
    customerType: "A guest",
    birthDate: "1990-01-01",
    customer: { id: "7", city: "Bandung" },
    payment: { sender: "A guest", name: "A guest", method: "call 0812 3456 7890" },
    delivery: { to: "guest@example.com", backup: ["+62 812-3456-789"] },
    remark: "for a guest's birthday",
    photos: ["https://cdn.example.com/1.jpg"],
    "guest@example.com": true,
    accountNumber: "1234567890",
    voucher: null,
    description: "From a guest",
    extra: {
      value: 628123456789,
      ktp: [{ age: 31 }],
      "628123456789": true,
      downloadCode: "X7K2",
      postalCode: 40111,
      paidBy: 628123456789,
      payoutAccount: "1234567890",
      externalId: "0812-3456-7890",
    },
  };
  assert.deepEqual(publicRows([row], "sessions"), {
    rows: [business],
    leftOut:
      ("name pemesan nomor email guest_phone customerName customerType birthDate customer payment.sender " +
        "payment.name payment.method delivery.to delivery.backup remark photos (other) accountNumber description " +
        "extra.value extra.ktp.age extra.(other) extra.downloadCode extra.postalCode extra.paidBy extra.payoutAccount extra.externalId")
        .split(
          " ",
        ),
  });
});

Deno.test("no e-mail address survives in a row, even under a key that may hold text", async () => {
  const key = fc.oneof(
    fc.string(),
    fc.constantFrom("_id", "status", "createdAt", "projectName", "description", "amount"),
  );
  await fc.assert(
    fc.property(key, fc.emailAddress(), fc.string(), (key, address, around) => {
      const row = { [key]: `${around} ${address}`, payment: { [key]: address } };
      assert.ok(!JSON.stringify(publicRows([row], "wallet")).includes(address));
    }),
    { seed: 3 },
  );
});

const described = (description: string) => publicRows([{ description }], "wallet").rows[0]?.description;

Deno.test("a wallet description keeps its dates, amounts and ids, and loses contact details", () => {
  const kept = [
    "Payout 2026-08-01 - 2026-08-17, Rp 12.000.000 less 5.000",
    "Wedding 17/08/2026, season 2026-2027, IDR 250000000",
    "Session 66a123456789012345678a4b at 2026-08-17 10:30:00",
    "INV-20260817-A, 2 prints @ 35.000",
  ];
  for (const text of kept) assert.equal(described(text), text);
  const contacts = [
    "+62 812-3456-7890",
    "(022) 123 4567",
    "0812.345.678",
    "０８１２３４５６７８９",
    "a.b@guest.example",
  ];
  for (const contact of [...contacts, "wa.me/628123456789", "https://example.com/g/1", "@a_guest"]) {
    assert.equal(described(`Refund 2026-08-17 ${contact} done`), "Refund 2026-08-17 [hidden] done");
  }
});

Deno.test("a name that a wallet row withholds does not show in its description", () => {
  const own = { packageName: "Gold", bankName: "BCA", projectId: { title: "Anak Mall" } };
  const cases = [
    [{ customerName: "Ana Putri" }, "Refund to ANA PUTRI, Anak Mall", "Refund to [hidden], Anak Mall"],
    [{ guest: { firstName: "Désiré", type: "paid" } }, "Gold, paid by Désiré", "Gold, paid by [hidden]"],
    [{ payment: { name: "Budi S." }, paidBy: "Sari" }, "Sari for Budi, BCA", "[hidden] for [hidden], BCA"],
    [{ guests: ["田中 花子"] }, "田中様への返金", "[hidden]様への返金"],
    [{ nama_tamu: "Budi" }, "Budi budi@guest.example", "[hidden] [hidden]"],
  ] as const;
  const { rows } = publicRows(
    cases.map(([guest, description]) => ({ description, ...own, ...guest })),
    "wallet",
  );
  assert.deepEqual(rows.map(({ description }) => description), cases.map(([, , shown]) => shown));
});

Deno.test("no phone number survives in a description, however it is grouped", async () => {
  const group = fc.stringMatching(/^\d{3,4}$/);
  const start = fc.constantFrom("08", "+62 8", "628", "WA08");
  await fc.assert(
    fc.property(
      start,
      fc.tuple(group, group, group),
      fc.constantFrom("", " ", "-", "."),
      (start, groups, gap) => {
        assert.doesNotMatch(String(described(`Refund to ${start}${groups.join(gap)}.`)), /\d/);
      },
    ),
    { seed: 3, numRuns: 500 },
  );
});

Deno.test("MongoDB's wrapped values are read, and a whole document in a row is not passed on", () => {
  const row = {
    _id: { $oid: "a".repeat(24) },
    fee: { $numberDecimal: "-2.5" },
    boxes: Array(40).fill({ x: 1 }),
  };
  assert.deepEqual(publicRows([row], "wallet"), {
    rows: [{ _id: "a".repeat(24), fee: "-2.5" }],
    leftOut: ["boxes"],
  });
});
