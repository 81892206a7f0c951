import {
  directionsIn,
  echoesOf,
  numberIn,
  readFields,
  sizeIn,
  statusIn,
  uuidsIn,
  withoutUrls,
} from "./text.ts";
import type { Arguments } from "./vocabulary.ts";

/** What the reply to a create or an animate says. */
export interface Receipt {
  /** The asset that the call made. */
  id?: string;
  name?: string;
  status?: string;
  width?: number;
  height?: number;
  /** The animation group after an animate, the state group after a create. */
  groupId?: string;
  directions: string[];
  /** In generations. Of a range, the upper end. */
  cost?: number;
  /** It names jobs that it has started, unlike a quote. */
  started: boolean;
  /** PixelLab already had this animation, and neither queued nor billed anything. */
  duplicate: boolean;
}

const COST = /\b(\d{1,6}(?:\.\d+)?) generations?\b/;

/** The UUIDs in a reply that are new: none that the caller sent, no group's, and no part of a storage URL. */
export function newIdsIn(text: string, args: Arguments): string[] {
  const sent = new Set(echoesOf(args).flatMap((echo) => uuidsIn(echo)));
  const found = uuidsIn(withoutUrls(text).replace(/group(?:_id)?[:=] ?"?[0-9a-f-]{36}/gi, ""));
  return [...new Set(found)].filter((id) => !sent.has(id));
}

/** Reads the reply to the paid call that had these arguments. It never throws. */
export function parseReceipt(text: string, args: Arguments): Receipt {
  const fields = readFields(text, echoesOf(args));
  const value = (key: string): string | undefined => fields.get(key)?.value || undefined;
  const directions = directionsIn(value("directions")?.split("(")[0]);
  return {
    id: newIdsIn(value("id") ?? "", args)[0] ?? newIdsIn(text, args)[0],
    name: value("name"),
    status: statusIn(value("status")),
    ...sizeIn(value("size")),
    groupId: uuidsIn(value("group"))[0],
    directions,
    cost: numberIn(value("cost"), COST) ?? numberIn(value("mode"), COST),
    started: fields.has("group") || /\(\d+ (?:jobs?|queued)/.test(value("directions") ?? ""),
    duplicate: directions.length === 0 && !fields.has("id") && /already queued or complete/i.test(text),
  };
}

/** Deletes have at times taken two steps, of which the first changes nothing. */
export function asksToConfirm(text: string): boolean {
  return /\bconfirm ?= ?true/i.test(text);
}

/** The ids in a reply of `list_characters` or `list_objects`, and where its next page starts. */
export function parseList(text: string): { ids: string[]; nextOffset?: number } {
  const rows = text.split("\n").filter((line) => /^\s*[0-9a-f-]{36} \|/i.test(line));
  return {
    ids: rows.flatMap((row) => uuidsIn(row).slice(0, 1)),
    nextOffset: numberIn(text, /^next: .*offset=(\d+)/m),
  };
}
