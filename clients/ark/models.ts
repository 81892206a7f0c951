/** The capability table. Validation, request bodies, prices and `get_models` all read it. */

export type Region = "china" | "byteplus";
export type Currency = "CNY" | "USD";

export interface Price {
  image: number;
  /** Replaces `image` above this many pixels. */
  large?: { abovePixels: number; image: number };
  reference?: number;
  freeReferences?: number;
}

export interface Family {
  name: string;
  /** Further short names, in the form that `shortName` gives. */
  aliases: string[];
  summary: string;
  /** Recognises the family in any id, so a newer dated build is validated like its siblings. */
  pattern: RegExp;
  ids: Record<Region, string>;
  /** Each preset's sizes for the shapes in `SHAPES`, in that order. */
  presets: Record<string, string[]>;
  pixels: { min: number; max: number };
  maxReferences: number;
  series: boolean;
  /** Whether the model takes a format at all. The others always give JPEG. */
  png: boolean;
  transparency: "always" | "from-reference" | "never";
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
    transparency: "always",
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
    transparency: "from-reference",
    prices: {
      china: {
        image: 0.3,
        large: { abovePixels: 2_610_000, image: 0.6 },
        reference: 0.02,
        freeReferences: 1,
      },
      byteplus: {
        image: 0.045,
        large: { abovePixels: 2_610_000, image: 0.09 },
        reference: 0.003,
        freeReferences: 1,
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

const DEFAULT_MODEL = "5.0-flash";
const SERIES_MODELS: Record<Region, string> = { china: "4.0-rebuild", byteplus: "5.0-lite" };
export const VISION_MODELS: Record<Region, string> = {
  china: "doubao-seed-2-1-lite-260915",
  byteplus: "seed-2-0-lite-260428",
};

/** A model to call. An endpoint id or a model newer than the table has no family, and Ark judges its request. */
export interface Model {
  id: string;
  family?: Family;
}

export function regionOf(baseUrl: string): Region {
  return baseUrl.toLowerCase().includes("bytepluses") ? "byteplus" : "china";
}

/** "Seedream 5.0 Flash" and "5-0_flash" both become "5.0-flash". */
function shortName(text: string): string {
  return text.toLowerCase().replace(/[\s_-]+/g, "-").replace(/^(seedream-?)?v?/, "")
    .replace(/^(\d)-(\d)\b/, "$1.$2");
}

export function resolveModel(text: string, region: Region): Model {
  const typed = text.normalize("NFKC").trim();
  const short = shortName(typed);
  const named = FAMILIES.find(({ name, aliases }) => name === short || aliases.includes(short));
  if (named) return { id: named.ids[region], family: named };
  const id = typed.toLowerCase();
  const family = FAMILIES.find(({ pattern }) => pattern.test(id));
  return family ? { id, family } : { id: typed };
}

/** The model for a call that names none. */
export function usualModel(region: Region, series: boolean, configured = DEFAULT_MODEL): Model {
  const model = resolveModel(configured, region);
  return series && !model.family?.series ? resolveModel(SERIES_MODELS[region], region) : model;
}

/** The short names of the models that pass `test` and are still served in the region. */
export function modelsThat(region: Region, test: (family: Family) => boolean = () => true): string {
  return FAMILIES.filter((family) => family.retiredIn !== region && test(family)).map(({ name }) => name)
    .join(", ");
}

/** Money is summed in binary floating point, so it is rounded before anyone sees it. */
export function roundMoney(amount: number): number {
  return Math.round(amount * 1e6) / 1e6;
}

/** The list price of one image. Every request pays for its own references. */
export function imagePrice(price: Price, pixels: number, references: number): number {
  const image = price.large && pixels > price.large.abovePixels ? price.large.image : price.image;
  return roundMoney(image + Math.max(0, references - (price.freeReferences ?? 0)) * (price.reference ?? 0));
}
