/** What release 0.1 stored. It never changes. */
import { z } from "zod";
import { DAY, HOUR, MINUTE } from "../../common/clock.ts";
import { isRecord } from "../../common/json.ts";
import type { Key } from "../keys.ts";

interface Type {
  /** When it expires. Deno KV does not say, so it follows from the entry; where that holds no time, it errs late. */
  expiresAt?(entry: { key: Key; value: unknown; now: number }): number;
  /** Release 0.1 deletes such entries. Any other that is gone has expired. */
  isDeleted?: true;
}

type Expiry = NonNullable<Type["expiresAt"]>;

function fromNow(ms: number): Expiry {
  return ({ now }) => now + ms;
}

function fromField(name: string, ms = 0): Expiry {
  return ({ value }) => z.number().parse(isRecord(value) && value[name]) + ms;
}

function fromKey(index: number, ms: number): Expiry {
  return ({ key }) => new Date(key[index] ?? NaN).getTime() + ms;
}

const jobTimes = z.object({ endedAt: z.number().optional(), deadline: z.number() });

/** By the first part of the key. */
export const FORMAT_1_TYPES: Record<string, Type> = {
  access_key: {},
  access_key_use: {},
  admin_session: { expiresAt: ({ value }) => z.number().parse(value), isDeleted: true },
  allowance: { expiresAt: fromKey(3, 4 * DAY) },
  audit: { expiresAt: fromKey(1, 400 * DAY) },
  blob: { expiresAt: fromNow(2 * HOUR) },
  description_count: { expiresAt: fromKey(2, 3 * DAY) },
  grant: { expiresAt: fromField("expiresAt"), isDeleted: true },
  image: { expiresAt: fromField("forgetAt") },
  image_due: { expiresAt: fromKey(2, 400 * DAY), isDeleted: true },
  // An image's id holds the time of its job.
  image_preview: { expiresAt: ({ key }) => parseInt(String(key[2]).slice(4, 13), 36) + 8 * DAY },
  job: {
    expiresAt({ value }) {
      const { endedAt, deadline } = jobTimes.parse(value);
      return (endedAt ?? deadline) + 7 * DAY;
    },
  },
  job_call: { expiresAt: fromNow(2 * DAY) },
  job_group: { expiresAt: fromNow(8 * DAY), isDeleted: true },
  job_latest: { expiresAt: fromNow(8 * DAY) },
  job_lock: { expiresAt: fromNow(8 * DAY) },
  job_log: { expiresAt: fromKey(1, 8 * DAY) },
  job_open: { expiresAt: fromKey(1, 8 * DAY), isDeleted: true },
  ledger: { expiresAt: fromKey(1, 90 * DAY + HOUR) },
  live_schemas: {},
  lock: { expiresAt: fromField("until"), isDeleted: true },
  provider_key: { isDeleted: true },
  quota_error: { expiresAt: fromField("at", 31 * DAY) },
  rate: { expiresAt: fromField("until") },
  resource: { isDeleted: true },
  resource_count: {},
  resource_count_by_key: {},
  resource_list: { isDeleted: true },
  session_ended: { expiresAt: fromNow(90 * DAY) },
  session_mail: { expiresAt: fromNow(2 * MINUTE), isDeleted: true },
  sign_in: { expiresAt: fromField("until"), isDeleted: true },
  unanswered: { expiresAt: fromField("madeUntil", 8 * DAY), isDeleted: true },
  usage: { expiresAt: fromKey(1, 401 * DAY) },
  waiting_line: { expiresAt: fromNow(DAY), isDeleted: true },
};

/** `undefined` for an entry that is kept for good. */
export function timeLeft(key: Key, value: unknown, now: number): number | undefined {
  const expiresAt = FORMAT_1_TYPES[String(key[0])]?.expiresAt?.({ key, value, now });
  return expiresAt === undefined ? undefined : expiresAt - now;
}
