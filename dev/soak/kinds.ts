/** The kinds of paid work: how each is asked for, what its result claims, and what its simulator billed. */
import { createHash } from "node:crypto";
import { DIRECTIONS } from "../simulators/pixellab/model.ts";
import type { LedgerKind } from "../simulators/studio/mod.ts";
import type { Args, Loose } from "../harness/client.ts";
import type { World } from "../harness/world.ts";
import type { Chance } from "./chance.ts";

/** One thing that an upstream made and billed. */
export interface Bill {
  item: string;
  /** Images or generations, as our own ledger counts them. */
  units: number;
  /** The Studio account that paid. */
  account?: string;
}

/** What a user has made so far, to build on. */
export interface Belongings {
  characters: string[];
  drafts: string[];
}

export interface Kind {
  upstream: "ark" | "pixellab" | "studio";
  /** `label` is unique, and reaches the upstream's ledger. `most` is how many things may be billed. */
  ask(label: string, chance: Chance, own: Belongings): { tool: string; args: Args; most: number } | undefined;
  /** The things that an ended job says were made. */
  made(job: Loose): string[];
  /** How many more it says may have been. By default, any number if the job is `unknown`. */
  doubted?(job: Loose): number;
  bills(world: World, label: string): Bill[];
  /** Turns an item into what it is compared by. */
  identify?(item: string, proxy: string): Promise<string>;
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

const pixelLab = {
  upstream: "pixellab",
  doubted: ({ state, status }) => state === "unknown" || status === "unknown" ? Infinity : 0,
  bills: ({ pixellab }, label) =>
    pixellab.ledger.filter(({ description }) => description === label).flatMap((charge) => {
      const items = charge.directions ?? charge.ids;
      return items.map((item) => ({ item, units: charge.generations / items.length }));
    }),
} satisfies Partial<Kind>;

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
    made: ({ images }) => images.map(({ url }: Loose) => url),
    doubted: ({ unknowns = [] }) => unknowns.length,
    bills: ({ ark }, label) =>
      ark.ledger.filter(({ prompt }) => prompt.startsWith(label)).map(({ url }) => ({ item: url, units: 1 })),
    // No two of the simulator's files are alike, so the bytes show whose image a link really serves.
    async identify(url, proxy) {
      const { pathname, search } = new URL(url);
      const response = await fetch(pathname.startsWith("/files/") ? proxy + pathname + search : url);
      const hash = createHash("sha256").update(await response.bytes()).digest("hex").slice(0, 16);
      return response.ok ? hash : `a link that answers ${response.status}`;
    },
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
    ...pixelLab,
    ask: (description) => ({ tool: "create_character", args: { description, mode: "standard" }, most: 1 }),
    made: ({ id }) => given(id),
    keep: ({ id }, own) => void own.characters.push(...given(id)),
  },
  object: {
    ...pixelLab,
    ask: (description) => ({
      tool: "create_map_object",
      args: { description, width: 32, height: 32 },
      most: 1,
    }),
    made: ({ id }) => given(id),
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
