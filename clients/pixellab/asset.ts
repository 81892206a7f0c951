import {
  type Animation,
  type AnimationJob,
  frameUrls,
  readAnimationJob,
  readAnimations,
  readFrames,
  wasRedone,
} from "./animations.ts";
import { type Field, isDirection, numberIn, readFields, sizeIn, statusIn, urlsIn, uuidsIn } from "./text.ts";
import { ONLY_DIRECTION } from "./vocabulary.ts";

/** What a getter's reply says. Whatever it does not say is absent, and so is an empty list. */
export interface Asset {
  /** Covers the base sprite only. `unknown` when the reply has no status that we can read. */
  status: string;
  /** The base sprite has ended and no animation is running. */
  done: boolean;
  name?: string;
  state_name?: string;
  progress?: number;
  eta_seconds?: number;
  error?: string;
  width?: number;
  height?: number;
  view?: string;
  direction_count?: number;
  state_group_id?: string;
  tags?: string[];
  rotations?: { direction: string; url: string }[];
  animations?: Animation[];
  pending?: AnimationJob[];
  failed?: AnimationJob[];
  candidates?: { index: number; url: string }[];
  download_url?: string;
  spritesheet_url?: string;
}

type Fields = Map<string, Field>;

/** The status vocabulary is open, so any other word means that the work goes on. */
export function hasEnded(status: string): boolean {
  return status === "completed" || status === "review" || status === "failed";
}

/** PixelLab once wrote sentences in place of fields. */
function proseStatus(text: string): string {
  if (/^\W*failed to generate/i.test(text)) return "failed";
  return /still being generated/i.test(text) ? "processing" : "unknown";
}

function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}

function readRotations(fields: Fields, text: string): NonNullable<Asset["rotations"]> {
  const rows = fields.get("rotations")?.rows;
  if (!rows) {
    // A map object's reply gives its one image under a label of its own.
    const url = urlsIn(text).find((url) => url.includes(`/rotations/${ONLY_DIRECTION}.png`));
    return url ? [{ direction: ONLY_DIRECTION, url }] : [];
  }
  return rows.flatMap((row) => {
    const [, direction = "", url] = /^([a-z-]+):\s*(https?:\S+)/.exec(row) ?? [];
    return url && isDirection(direction) ? [{ direction, url }] : [];
  });
}

function readCandidates(text: string): NonNullable<Asset["candidates"]> {
  const candidates = new Map<number, string>();
  for (const line of text.split("\n")) {
    const frames = readFrames(line);
    for (const url of frames ? frameUrls(frames) : []) {
      const index = numberIn(url, /\/frame_(\d+)\.png/);
      if (index !== undefined) candidates.set(index, url);
    }
  }
  return Array.from(candidates, ([index, url]) => ({ index, url }));
}

/** The heading's count is the authority, since the rows may be missing or summarised. */
function readPending(section: Field | undefined): AnimationJob[] {
  if (!section || section.value === "none") return [];
  const jobs = section.rows.map(readAnimationJob).map(({ reason: _, ...job }) => job);
  const count = Math.min(numberIn(section.line, /\((\d+)/) ?? jobs.length, 1000);
  return Array.from({ length: count }, (_, i) => jobs[i] ?? {});
}

function readProgress(reply: string): Pick<Asset, "progress" | "eta_seconds"> {
  const text = reply.replace(/^(?:name|state_name|description|prompt):.*/gm, "");
  return { progress: numberIn(text, /\b(\d{1,3})%/), eta_seconds: numberIn(text, /\beta:? ~?(\d+)s/i) };
}

function readError(fields: Fields): string | undefined {
  return (fields.get("error") ?? fields.get("reason"))?.value ||
    fields.get("status")?.value.replace(/^failed\W*/i, "") || undefined;
}

/** Reads the reply of `get_character`, `get_object` or `get_map_object`. It never throws. */
export function parseAsset(text: string, echoes?: readonly string[]): Asset {
  const fields = readFields(text, echoes);
  const value = (key: string): string | undefined => fields.get(key)?.value || undefined;
  const status = statusIn(value("status")) ?? proseStatus(text);
  const animations = readAnimations(fields.get("animations")?.rows ?? []);
  const pending = readPending(fields.get("pending jobs"));
  const failed = (fields.get("failed jobs")?.rows ?? []).map(readAnimationJob)
    .filter((job) => !wasRedone(job, animations));
  return {
    status,
    done: hasEnded(status) && pending.length === 0,
    name: value("name"),
    state_name: value("state_name"),
    ...(hasEnded(status) ? undefined : readProgress(text)),
    error: status === "failed" ? readError(fields) : undefined,
    ...sizeIn(value("size")),
    view: value("view"),
    direction_count: numberIn(value("directions"), /^(\d+)/),
    state_group_id: uuidsIn(value("group"))[0],
    tags: value("tags") === "none" ? undefined : value("tags")?.split(", "),
    rotations: unlessEmpty(readRotations(fields, text)),
    animations: unlessEmpty(animations),
    pending: unlessEmpty(pending),
    failed: unlessEmpty(failed),
    candidates: status === "review" ? unlessEmpty(readCandidates(text)) : undefined,
    download_url: urlsIn(value("download"))[0],
    spritesheet_url: urlsIn(value("spritesheet"))[0],
  };
}
