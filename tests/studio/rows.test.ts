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
    project: { name: "Mall Kiosk" },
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
  };
  assert.deepEqual(publicRows([row]), [business]);
});

Deno.test("no e-mail address survives in a row, even under a key that may hold text", async () => {
  const key = fc.oneof(fc.string(), fc.constantFrom("_id", "status", "createdAt", "projectName", "amount"));
  await fc.assert(
    fc.property(key, fc.emailAddress(), fc.string(), (key, address, around) => {
      const row = { [key]: `${around} ${address}`, payment: { [key]: address } };
      assert.deepEqual(publicRows([row]), [{}]);
    }),
    { seed: 3 },
  );
});
