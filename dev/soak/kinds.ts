/** The kinds of paid work: how each is asked for, what its result claims, and what its simulator billed. */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { DIRECTIONS } from "../simulators/pixellab/model.ts";
import type { LedgerKind } from "../simulators/studio/mod.ts";
import type { Args, Loose } from "../harness/client.ts";
import type { World } from "../harness/world.ts";
import type { Chance } from "./chance.ts";
import type { Reply } from "./connections.ts";

/** One thing that an upstream made, or billed without making. */
export interface Bill {
  item: string;
  /** Images or generations, as our own ledger counts them. */
  units: number;
  /** It failed, and was billed all the same. */
  isUnmade?: boolean;
  /** The PixelLab job that shows the bill. */
  jobId?: string;
  /** The Studio account that paid. */
  account?: string;
}

/** What the judge lends a kind, to look at a result as its user would. */
export interface Viewer {
  call(tool: string, args: Args): Promise<Reply>;
  /** Our own links lead here, since the process that gave one may be gone. */
  proxy: string;
}

/** What a user has made so far, to build on. */
export interface Belongings {
  characters: string[];
  drafts: string[];
}

export interface Kind {
  /** A pack has none, as its parts are paid for one by one. */
  upstream?: "ark" | "pixellab" | "studio";
  /** `label` is unique, and reaches the upstream's ledger. `most` is how many things may be billed. */
  ask(label: string, chance: Chance, own: Belongings): { tool: string; args: Args; most: number } | undefined;
  /** The things that an ended job says were made. */
  made(job: Loose, viewer: Viewer): string[] | Promise<string[]>;
  /** How many more it says may have been. By default, any number if the job is `unknown`. */
  doubted?(job: Loose): number;
  bills(world: World, label: string): Bill[] | Promise<Bill[]>;
  /** The assets that a job which is `done` has put in the library, and the end of each file's path. */
  files?(job: Loose): { id: string; path: string }[];
  /** The things that a job says have not been sent yet. */
  unsent?(job: Loose): string[] | "all";
  /** What a pack builds, each of which is judged like an order of its own. */
  parts?(label: string): { label: string; kind: Kind; most: number }[];
  keep?(job: Loose, own: Belongings): void;
}

/** 16 by 16 pixels. */
const PICTURE =
  "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAABAAAAAQCAIAAACQkWg2AAAACXBIWXMAAAPoAAAD6AG1e1JrAAAAFklEQVQoz2P4z8BAEmIY1TCqYfhqAACQ+f8BV5AUGAAAAABJRU5ErkJggg==";

const given = (item: string | undefined): string[] => item ? [item] : [];

function studioBills(kind: LedgerKind, field: "id" | "label" = "id"): Kind["bills"] {
  return ({ studio }, label) =>
    studio.ledger(kind).filter((entry) => entry.label === label)
      .map((entry) => ({ item: entry[field], units: entry.units, account: entry.account }));
}

/** No two of the simulator's images are alike, so the bytes show whose image a link or a file really holds. */
function fingerprint(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex").slice(0, 16);
}

async function fingerprintAt(url: string): Promise<string> {
  const response = await fetch(url);
  const bytes = await response.bytes();
  return response.ok ? fingerprint(bytes) : `a link that answers ${response.status}`;
}

async function imageOf({ url, path }: Loose, { proxy }: Viewer): Promise<string> {
  if (path) return fingerprint(await readFile(path));
  const { pathname, search } = new URL(url);
  return await fingerprintAt(pathname.startsWith("/files/") ? proxy + pathname + search : url);
}

const pixelLab = {
  upstream: "pixellab",
  bills: ({ pixellab }, label) =>
    pixellab.ledger.filter(({ description }) => description === label).flatMap((charge) =>
      charge.jobIds.flatMap((jobId, at) => {
        const job = pixellab.jobs.get(jobId);
        const item = charge.directions?.[at] ?? charge.ids[at] ?? "";
        return job?.billed ? [{ item, jobId, units: job.billed.price, isUnmade: Boolean(job.failure) }] : [];
      })
    ),
} satisfies Partial<Kind>;

function creation(kind: "character" | "object", file: string) {
  return {
    ...pixelLab,
    async made({ state, id }, { call }) {
      if (state !== "done") return [];
      const args = { [`${kind}_id`]: id, detail: "full", include_preview: false };
      const { result, message } = await call(`get_${kind}`, args);
      return [result?.status === "completed" ? result.pixellab_id : `${id}, ${result?.status ?? message}`];
    },
    files: ({ id }) => [{ id, path: file }],
    unsent: ({ status }) => status === "queued" ? "all" : [],
  } satisfies Partial<Kind>;
}

export const KINDS = {
  images: {
    upstream: "ark",
    ask(prompt, chance) {
      const most = chance.between(1, 3);
      const series = most > 1 && chance.happens(0.4) &&
        { series: true, model: "doubao-seedream-4-0-20260415" };
      const args = { prompt, num_images: most, size: "1K", wait_seconds: chance.pick([0, 20]), ...series };
      return { tool: "generate_images", args, most };
    },
    made: ({ images }, viewer) => Promise.all(images.map((image: Loose) => imageOf(image, viewer))),
    doubted: ({ unknowns = [] }) => unknowns.length,
    bills: ({ ark }, label) =>
      Promise.all(
        ark.ledger.filter(({ prompt }) => prompt.startsWith(label))
          .map(async ({ url }) => ({ item: await fingerprintAt(url), units: 1 })),
      ),
    files: ({ images }) => images.map(({ id }: Loose) => ({ id, path: "image" })),
  },
  description: {
    upstream: "ark",
    ask: (question) => ({ tool: "describe_image", args: { image: PICTURE, question }, most: 1 }),
    made: ({ answer }) => given(answer),
    bills: ({ ark }, label) =>
      ark.chats.filter(({ question }) => question === label).map(({ answer }) => ({
        item: answer,
        units: 0,
      })),
  },
  character: {
    ...creation("character", "rotations/south"),
    ask: (description) => ({ tool: "create_character", args: { description, mode: "standard" }, most: 1 }),
    keep: ({ id }, own) => void own.characters.push(...given(id)),
  },
  object: {
    ...creation("object", ""),
    ask: (description) => ({
      tool: "create_map_object",
      args: { description, width: 32, height: 32 },
      most: 1,
    }),
  },
  animation: {
    ...pixelLab,
    ask(action_description, chance, { characters }) {
      if (characters.length === 0) return undefined;
      const directions = DIRECTIONS.slice(0, chance.pick([1, 1, 2, 8]));
      const args = { character_id: characters.at(-1), action_description, directions };
      return { tool: "animate_character", args, most: directions.length };
    },
    made: ({ directions = [] }) => directions,
    doubted: ({ state, unknown_directions = [] }) =>
      state === "unknown" ? Infinity : unknown_directions.length,
    files: ({ id, animation_group_id: group, directions }) =>
      directions.map((direction: string) => ({ id, path: `${group}/${direction}` })),
    unsent: ({ queued_directions = [] }) => queued_directions,
  },
  frame: {
    upstream: "studio",
    ask: (prompt) => ({ tool: "start_frame", args: { prompt, layout: "strip-3" }, most: 1 }),
    made: ({ generationId }) => given(generationId),
    bills: studioBills("frame-generation"),
  },
  draft: {
    upstream: "studio",
    ask: (prompt) => ({ tool: "start_booth", args: { prompt }, most: 1 }),
    made: ({ draft }) => given(draft?.draftId),
    bills: studioBills("draft"),
    keep: ({ draft }, own) => void own.drafts.push(...given(draft?.draftId)),
  },
  redraw: {
    upstream: "studio",
    ask: (instruction, _chance, { drafts: [draftId] }) =>
      draftId
        ? { tool: "refine_booth", args: { draftId, what: "app-background", instruction }, most: 1 }
        : undefined,
    made: ({ draft }) => given(draft?.draftId),
    bills: studioBills("redraw"),
  },
  booth: {
    upstream: "studio",
    ask(title, _chance, { drafts }) {
      const [draftId, slug] = [drafts.shift(), title.replaceAll(" ", "-")];
      return draftId ? { tool: "create_booth", args: { draftId, title, slug }, most: 1 } : undefined;
    },
    made: ({ booth }) => given(booth?.title),
    bills: studioBills("booth", "label"),
  },
} satisfies Record<string, Kind>;
