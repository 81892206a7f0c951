import type { Hints } from "../_tool.ts";

export const READS: Hints = { readOnly: true, destructive: false, idempotent: true, openWorld: true };
/** Each call adds something, and changes nothing that exists. */
export const CREATES: Hints = { readOnly: false, destructive: false, idempotent: false, openWorld: true };
