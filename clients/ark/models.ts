/** The capability table. Validation, request bodies, prices and `get_models` all read it. */

export type Region = "china" | "byteplus";
export type Currency = "CNY" | "USD";

/** Where requests go, which decides the models' ids, prices and defaults. */
export interface Platform {
  region: Region;
  /** A subscription plan has its own base URL, keys and model ids, and no list of models. */
  isPlan: boolean;
  /** The names of the families that a plan serves, once it has been asked. */
  served?: string[];
}

export interface Price {
  image: number;
  /** Replaces `image` above this many pixels. */
  large?: { abovePixels: number; image: number };
  reference?: number;
  freeReferences?: number;
  /** What each output of a split into layers costs, as a share of an image's price. */
  layerShare?: number;
}

export interface Family {
  name: string;
  /** Further short names, in the form that `shortName` gives. */
  aliases: string[];
  summary: string;
  /** Recognises the family in any id, so a newer dated build is validated like its siblings. */
  pattern: RegExp;
  ids: Record<Region, string>;
  /** Its name on a subscription plan. */
  planId?: string;
  /** Each preset's sizes for the shapes in `SHAPES`, in that order. */
  presets: Record<string, string[]>;
  pixels: { min: number; max: number };
  maxReferences: number;
  series: boolean;
  /** Whether the model takes a format at all. The others always give JPEG. */
  png: boolean;
  transparency: "always" | "from-reference" | "never";
  /** Whether it reads a box in the prompt as the place to edit. */
  regions: boolean;
  /** The most layers of a split, beside its base. A request can lower an adjustable one. */
  layers?: { max: number; adjustable: boolean };
  prices: Record<Region, Price>;
  retiredIn?: Region;
}

export const SHAPES = ["1:1", "4:3", "16:9", "3:2", "21:9"];
export const CURRENCIES: Record<Region, Currency> = { china: "CNY", byteplus: "USD" };
/** References and outputs of one series share this many places. */
export const SERIES_PLACES = 15;

const SINGLE = {
  presets: {
    "1K": ["1024x1024", "1152x864", "1424x800", "1248x832", "1568x672"],
    "1.5K": ["1536x1536", "1792x1344", "2048x1152", "1872x1248", "2352x1008"],
    "2K": ["2048x2048", "2368x1776", "2816x1584", "2496x1664", "3136x1344"],
  },
  pixels: { min: 921_600, max: 4_624_220 },
  maxReferences: 10,
  series: false,
  png: true,
  regions: true,
  layers: { max: 16, adjustable: false },
};

const SETS_1K = ["1024x1024", "1152x864", "1280x720", "1248x832", "1512x648"];
const SETS_2K = ["2048x2048", "2304x1728", "2848x1600", "2496x1664", "3136x1344"];
const SETS_3K = ["3072x3072", "3456x2592", "4096x2304", "3744x2496", "4704x2016"];
const SETS_4K = ["4096x4096", "4704x3520", "5504x3040", "4992x3328", "6240x2656"];

const SETS = {
  pixels: { min: 3_686_400, max: 16_777_216 },
  maxReferences: 14,
  series: true,
  png: false,
  regions: false,
  transparency: "never",
} as const;

const VERSION_4_0 = {
  ...SETS,
  presets: { "1K": SETS_1K, "2K": SETS_2K, "4K": SETS_4K },
  pixels: { min: 921_600, max: 16_777_216 },
  prices: { china: { image: 0.2 }, byteplus: { image: 0.03 } },
};

/** In matching order: a narrower pattern stands before the one that would also match it. */
export const FAMILIES: Family[] = [
  {
    ...SINGLE,
    name: "5.5",
    aliases: [],
    summary: "The newest, and the only one that draws on a transparent background from a prompt alone.",
    pattern: /seedream-5[-.]5\b/,
    ids: { china: "doubao-seedream-5-5-261028", byteplus: "dola-seedream-5-5-261028" },
    planId: "doubao-seedream-5.5",
    transparency: "always",
    layers: { max: 99, adjustable: true },
    prices: {
      china: { image: 0.13, large: { abovePixels: 2_610_000, image: 0.23 }, reference: 0.05 },
      byteplus: { image: 0.02, large: { abovePixels: 2_601_123, image: 0.035 }, reference: 0.008 },
    },
  },
  {
    ...SINGLE,
    name: "5.0-pro",
    aliases: ["pro", "5-pro"],
    summary: "The slowest and dearest; at 2K it usually outlasts one call's wait.",
    pattern: /seedream-5[-.]0-pro\b/,
    ids: { china: "doubao-seedream-5-0-pro-260628", byteplus: "dola-seedream-5-0-pro-260628" },
    planId: "doubao-seedream-5.0-pro",
    transparency: "from-reference",
    prices: {
      china: {
        image: 0.3,
        large: { abovePixels: 2_610_000, image: 0.6 },
        reference: 0.02,
        freeReferences: 1,
        layerShare: 0.5,
      },
      byteplus: {
        image: 0.045,
        large: { abovePixels: 2_610_000, image: 0.09 },
        reference: 0.003,
        freeReferences: 1,
        layerShare: 0.5,
      },
    },
  },
  {
    ...SINGLE,
    name: "5.0-flash",
    aliases: ["flash", "5-flash"],
    summary: "The cheapest, with free references.",
    pattern: /seedream-5[-.]0-flash\b/,
    ids: { china: "doubao-seedream-5-0-flash-260915", byteplus: "dola-seedream-5-0-flash-260915" },
    planId: "doubao-seedream-5.0-flash",
    transparency: "from-reference",
    prices: { china: { image: 0.12 }, byteplus: { image: 0.018 } },
  },
  {
    ...SETS,
    name: "5.0-lite",
    aliases: ["lite", "5-lite"],
    summary: "Series and sizes up to 4K, as JPEG or PNG.",
    pattern: /seedream-5[-.]0-(lite\b|\d+$)/,
    ids: { china: "doubao-seedream-5-0-260128", byteplus: "seedream-5-0-260128" },
    planId: "doubao-seedream-5.0-lite",
    presets: { "2K": SETS_2K, "3K": SETS_3K, "4K": SETS_4K },
    png: true,
    prices: { china: { image: 0.22 }, byteplus: { image: 0.035 } },
    retiredIn: "china",
  },
  {
    ...SETS,
    name: "4.5",
    aliases: [],
    summary: "Series at 2K or 4K.",
    pattern: /seedream-4[-.]5\b/,
    ids: { china: "doubao-seedream-4-5-251128", byteplus: "seedream-4-5-251128" },
    presets: { "2K": SETS_2K, "4K": SETS_4K },
    prices: { china: { image: 0.25 }, byteplus: { image: 0.04 } },
    retiredIn: "china",
  },
  {
    ...VERSION_4_0,
    name: "4.0-rebuild",
    aliases: ["rebuild", "4-rebuild"],
    summary: "The 2026 build of 4.0: series, and sizes from 1K to 4K.",
    pattern: /seedream-4[-.]0-\d{8}$/,
    ids: { china: "doubao-seedream-4-0-20260415", byteplus: "seedream-4-0-20260415" },
  },
  {
    ...VERSION_4_0,
    name: "4.0",
    aliases: ["4"],
    summary: "The first build of 4.0: series, and sizes from 1K to 4K.",
    pattern: /seedream-4[-.]0\b/,
    ids: { china: "doubao-seedream-4-0-250828", byteplus: "seedream-4-0-250828" },
    retiredIn: "china",
  },
];

/** A call that names no model gets the first of these that is served and can take it. */
const PREFERRED = ["5.0-flash", "5.5", "5.0-pro", "5.0-lite", "4.0-rebuild"];
/** What a plan is taken to serve when it could not be asked. */
const USUALLY_ON_PLANS = ["5.0-pro", "5.0-lite"];
const VISION_MODELS: Record<Region, string> = {
  china: "doubao-seed-2-1-lite-260915",
  byteplus: "seed-2-0-lite-260428",
};
const PLAN_VISION_MODEL = "doubao-seed-2.0-pro";

/** A model to call. An endpoint id or a model newer than the table has no family, and Ark judges its request. */
export interface Model {
  id: string;
  family?: Family;
}

export function platformOf(baseUrl: string): Platform {
  const region = /bytepluses/i.test(baseUrl) ? "byteplus" : "china";
  return { region, isPlan: /\/api\/plan\//i.test(baseUrl) };
}

export function visionModel({ region, isPlan }: Platform): string {
  return isPlan ? PLAN_VISION_MODEL : VISION_MODELS[region];
}

export function modelOf(family: Family, { region, isPlan }: Platform): Model {
  return { id: (isPlan ? family.planId : undefined) ?? family.ids[region], family };
}

export function isServed(family: Family, { region, isPlan, served = USUALLY_ON_PLANS }: Platform): boolean {
  return isPlan ? served.includes(family.name) : family.retiredIn !== region;
}

/** "Seedream 5.0 Flash" and "5-0_flash" both become "5.0-flash". */
function shortName(text: string): string {
  return text.toLowerCase().replace(/[\s_-]+/g, "-").replace(/^(seedream-?)?v?/, "")
    .replace(/^(\d)-(\d)\b/, "$1.$2");
}

export function resolveModel(text: string, platform: Platform): Model {
  const typed = text.normalize("NFKC").trim();
  const short = shortName(typed);
  const named = FAMILIES.find(({ name, aliases }) => name === short || aliases.includes(short));
  if (named) return modelOf(named, platform);
  const id = typed.toLowerCase();
  const family = FAMILIES.find(({ pattern }) => pattern.test(id));
  return family ? { id, family } : { id: typed };
}

type Test = (family: Family) => boolean;

/**
 * The model for a call that names none: the owner's, or else the preferred one, among those that have what the call
 * `needs`. If none has, the refusal comes from checking the call against the one returned.
 */
export function usualModel(platform: Platform, configured?: string, needs?: Test): Model {
  const owners = configured === undefined ? undefined : resolveModel(configured, platform);
  if (owners && (!needs || (owners.family && needs(owners.family)))) return owners;
  const preferred = PREFERRED.map((name) => resolveModel(name, platform));
  const served = preferred.filter(({ family }) => family && isServed(family, platform));
  const able = served.find(({ family }) => family && (needs?.(family) ?? true));
  return able ?? owners ?? served[0] ?? resolveModel("5.0-pro", platform);
}

/** The short names of the models that pass `test` and are served. */
export function modelsThat(platform: Platform, test: Test = () => true): string {
  return FAMILIES.filter((family) => isServed(family, platform) && test(family)).map(({ name }) => name)
    .join(", ");
}

/** What one request made, or is expected to make. */
export interface Outputs {
  /** Of each output. */
  pixels: number[];
  references: number;
  layers?: boolean;
}

/** The list price of one request, which pays for its references once. */
export function requestPrice(price: Price, { pixels, references, layers }: Outputs): number {
  const { image, large, reference = 0, freeReferences = 0, layerShare = 1 } = price;
  const outputs = pixels.reduce(
    (sum, area) => sum + (large && area > large.abovePixels ? large.image : image),
    0,
  );
  return outputs * (layers ? layerShare : 1) + Math.max(0, references - freeReferences) * reference;
}
