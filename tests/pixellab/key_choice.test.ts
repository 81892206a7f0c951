import assert from "node:assert/strict";
import { HOUR, MINUTE } from "../../common/clock.ts";
import { dueForProbe, rank, refillTime, wastesCredits } from "../../core/keys/choice.ts";
import type { ProviderKey } from "../../core/keys/records.ts";

const NOW = Date.parse("2027-01-02T12:00:00Z");
const NEED = { cost: 10, slots: 1 };
const UNCHECKED = { balance: undefined, probedAt: undefined };
const WAS_EMPTY = { cooldown: { reason: "empty", until: NOW } } as const;
const IS_EMPTY = { cooldown: { reason: "empty", until: NOW + 1 } } as const;
const DISABLED = { disabled: { reason: "admin", at: 0 } } as const;

function key(id: string, generations: number, credits = 0, rest: Partial<ProviderKey> = {}): ProviderKey {
  const stored = { provider: "pixellab", sealed: new Uint8Array(), masked: "", source: "admin" } as const;
  const used = { addedAt: 0, lastUsedAt: NOW, probedAt: NOW, holds: [] };
  return { ...stored, ...used, id, balance: { generations, credits }, ...rest };
}

const running = (cost: number) => ({ holds: [{ id: "work", slots: 1, cost, until: NOW + MINUTE }] });
const ids = (keys: ProviderKey[]) => keys.map(({ id }) => id);

Deno.test("keys rank from never used down to credits, and benched ones not at all", () => {
  const best = [
    key("never used", 20, 0, { lastUsedAt: undefined }),
    key("rich", 500),
    key("mostly spoken for", 900, 0, running(800)),
    key("unchecked", 0, 0, { ...UNCHECKED, lastUsedAt: undefined }),
    key("recheck", 0, 0, WAS_EMPTY),
    key("short", 5),
    key("credits, after running work", 12, 9, running(5)),
    key("credits", 0, 9, { lastUsedAt: undefined }),
  ];
  const benched = [key("empty", 0, 0, IS_EMPTY), key("disabled", 999, 0, DISABLED)];
  assert.deepEqual(ids(rank([...benched, ...best.toReversed()], NEED, NOW)), ids(best));
});

Deno.test("a key that may spend credits waits only for another that may have the generations", () => {
  const [credits, unchecked] = [key("credits", 12, 9, running(5)), key("unchecked", 0, 0, UNCHECKED)];
  const rivals = [key("busy", 10, 0, running(10)), key("also unchecked", 0, 0, UNCHECKED), key("short", 9)];
  const waits = (one: ProviderKey) => rivals.map((rival) => wastesCredits(one, [one, rival], NEED, NOW));
  assert.deepEqual(waits(credits), [true, true, false]);
  assert.deepEqual(waits(unchecked), [true, false, false]);
});

Deno.test("a request probes at most 12 keys, of which 3 are rechecks, and none that is fresh or benched", () => {
  const many = (id: string, rest: Partial<ProviderKey>) => Array(20).fill(key(id, 0, 0, rest));
  const stale = { probedAt: NOW - HOUR };
  const passedOver = [
    key("fresh", 5, 0, { workEndedAt: NOW }),
    key("just failed", 0, 0, { balance: undefined }),
    key("empty", 0, 0, { ...stale, ...IS_EMPTY }),
    key("disabled", 5, 0, { ...stale, ...DISABLED }),
  ];
  assert.deepEqual(dueForProbe(passedOver, NOW), []);
  const keys = [...many("stale", stale), ...many("recheck", WAS_EMPTY), key("new", 0, 0, UNCHECKED)];
  assert.deepEqual(ids(dueForProbe(keys, NOW)), [
    "new",
    ...Array(8).fill("stale"),
    ...Array(3).fill("recheck"),
  ]);
});

Deno.test("an empty key rests until the next 00:02 UTC", () => {
  const at = (time: string) => new Date(refillTime(Date.parse(time))).toISOString();
  assert.equal(at("2027-01-02T00:01:00Z"), "2027-01-02T00:02:00.000Z");
  assert.equal(at("2027-01-02T00:02:00Z"), "2027-01-03T00:02:00.000Z");
});
