import { isDirection, numberIn, urlsIn, uuidsIn } from "./text.ts";

/** No animation comes near this, so a larger range is a garbled reply. */
const MAX_FRAMES = 1000;

/** The frames of one direction: a template whose `{i}` counts from 0, or else every URL. */
export interface Frames {
  direction: string;
  frame_count: number;
  url_template?: string;
  urls?: string[];
}

export interface Animation {
  name: string;
  group_id?: string;
  type?: string;
  directions: Frames[];
}

/** A row of `pending jobs` or `failed jobs`. Their layout is not published, so every part is optional. */
export interface AnimationJob {
  animation?: string;
  direction?: string;
  progress?: number;
  reason?: string;
}

export function frameUrls({ urls, url_template = "", frame_count }: Omit<Frames, "direction">): string[] {
  return urls ?? Array.from({ length: frame_count }, (_, i) => url_template.replace("{i}", String(i)));
}

/** Reads `url, url, ...` and `url/{i}.png (i=0..7)`. */
export function readFrames(text: string): Omit<Frames, "direction"> | undefined {
  const urls = urlsIn(text);
  const [template] = urls;
  if (!template) return undefined;
  if (!template.includes("{i}")) return { frame_count: urls.length, urls };
  const first = numberIn(text, /\(i=(\d+)\.\./) ?? 0;
  const frame_count = (numberIn(text, /\(i=\d+\.\.(\d+)/) ?? -1) - first + 1;
  if (frame_count < 1 || frame_count > MAX_FRAMES) return undefined;
  if (first === 0) return { frame_count, url_template: template };
  const listed = Array.from({ length: frame_count }, (_, i) => template.replace("{i}", String(first + i)));
  return { frame_count, urls: listed };
}

function readHeader(row: string): Omit<Animation, "directions"> & { direction?: string } {
  const group_id = uuidsIn(row.match(/\[group: [^\]]*\]/g)?.at(-1))[0];
  const type = /\[type=([^\]]*)\]/.exec(row)?.[1];
  const title = row.replace(/ ?\[(?:group: |type=)[^\]]*\]/g, "").trim();
  const [, single, direction = ""] = /^(.*) \(([a-z-]+), \d+f\)/.exec(title) ?? [];
  if (single && isDirection(direction)) return { name: single, group_id, type, direction };
  return { name: /^(.*) — \d+ dir/.exec(title)?.[1] ?? title, group_id, type };
}

/** The rows under `animations`, with a header for each group or, in the older form, for each direction. */
export function readAnimations(rows: readonly string[]): Animation[] {
  const animations = new Map<string, Animation>();
  let current: Animation | undefined;
  let headerDirection: string | undefined;
  for (const row of rows) {
    const [, label = "", rest = row] = /^([a-z_-]+):\s*(.*)$/.exec(row) ?? [];
    const frames = rest.startsWith("http") ? readFrames(rest) : undefined;
    if (frames) {
      const direction = isDirection(label) ? label : headerDirection;
      if (!current || !direction) continue;
      // A direction that was made again is listed again, and the later one is the one in use.
      current.directions = current.directions.filter((made) => made.direction !== direction);
      current.directions.push({ direction, ...frames });
    } else if (!label || /\[group: | — \d+ dir|, \d+f\)/.test(row)) {
      const { direction, ...header } = readHeader(row);
      const identity = header.group_id ?? header.name;
      current = animations.get(identity) ?? { ...header, directions: [] };
      animations.set(identity, current);
      headerDirection = direction;
    }
  }
  return [...animations.values()];
}

/** Takes the direction to be the last one named before any reason, as an animation's name may hold one too. */
export function readAnimationJob(row: string): AnimationJob {
  const text = row.replace(/^[-*] /, "");
  const mentions = [...text.matchAll(/[a-z-]+/g)].filter((word) => isDirection(word[0]));
  const marked = mentions.find(({ index, 0: word }) =>
    /^(?:[),:\]]|$| [—|-] )/.test(text.slice(index + word.length))
  );
  const mention = marked ?? mentions.at(-1);
  const progress = numberIn(text, /\b(\d{1,3})%/);
  if (!mention) return { progress, reason: text };
  const animation = text.slice(0, mention.index).replace(/[\s(\[/:|—-]{1,8}$/, "");
  const reason = text.slice(mention.index + mention[0].length).replace(/^[\s)\],:|—-]+/, "");
  return { animation: animation || undefined, direction: mention[0], progress, reason: reason || undefined };
}

/** PixelLab keeps listing a failure after the direction has been made again. */
export function wasRedone(job: AnimationJob, animations: readonly Animation[]): boolean {
  return animations.some(({ name, type, directions }) =>
    job.animation !== undefined && (job.animation === name || job.animation === type) &&
    directions.some(({ direction }) => direction === job.direction)
  );
}
