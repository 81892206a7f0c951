/** How each type of record that release 0.1 stored becomes format 2. A type that is not named here is copied. */
import { z } from "zod";
import { type Converter, type Converters, drop } from "../../store/migration/converter.ts";
import { copy, takingOverJob } from "../../store/migration/defaults.ts";
import { reindexAccessKey } from "../accounts/access_key_indexes.ts";
import { getAccessKey } from "../accounts/access_keys.ts";
import { JOB_KEPT_MS } from "../jobs/records.ts";
import { convertImage, convertResource } from "./assets.ts";
import { convertAllowance, convertLedgerRow, convertUsage } from "./books.ts";
import { convertJob } from "./jobs.ts";
import type { Upgrade } from "./released.ts";

const convertAccessKey: Converter = async (entry, tx) => {
  const id = String(entry.key[1]);
  const before = await getAccessKey(tx, id);
  await copy(entry, tx);
  await reindexAccessKey(tx, before, await getAccessKey(tx, id));
};

/** Only the older release could free its holds. PixelLab's own count of slots covers the work behind them. */
const convertProviderKey: Converter = (entry, tx) => {
  const unheld = (key: unknown): unknown => key && { ...z.looseObject({}).parse(key), holds: [] };
  return copy({ ...entry, value: unheld(entry.value), previous: unheld(entry.previous) }, tx);
};

/** It may hold the arguments of a job, which can now wait its turn for longer than blobs were kept. */
const convertBlob: Converter = ({ key, value }, tx) => tx.set(key, value, JOB_KEPT_MS);

export function converters(upgrade: Upgrade): Converters {
  return {
    // These follow from jobs and assets, and are written along with them.
    image_due: drop,
    image_preview: drop,
    job_group: drop,
    job_lock: drop,
    job_log: drop,
    job_open: drop,
    resource_count: drop,
    resource_count_by_key: drop,
    resource_list: drop,
    unanswered: drop,
    waiting_line: drop,

    access_key: convertAccessKey,
    provider_key: convertProviderKey,
    blob: convertBlob,
    allowance: convertAllowance,
    usage: convertUsage,
    // A job needs the assets that it names, and a ledger row needs to know who has its job.
    resource: convertResource,
    image: convertImage(upgrade),
    job: takingOverJob(convertJob(upgrade)),
    ledger: convertLedgerRow,
  };
}
