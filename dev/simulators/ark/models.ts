export type Region = "china" | "byteplus";
export type ModelStatus = "Live" | "Retiring" | "Shutdown";

export const RATIOS = ["1:1", "4:3", "16:9", "3:2", "21:9"];

export interface Family {
  /** For each preset, its landscape sizes in the order of `RATIOS`. */
  presets: Record<string, string>;
  defaultSize: string;
  pixels: [min: number, max: number];
  references: number;
  /** Makes streamed sets. The others have backgrounds and layers, and report more in their replies. */
  sets: boolean;
  /** The default `output_format`, where the field exists. */
  format?: "png" | "jpeg";
  /** 5.5: transparency without a reference, `background: "auto"` and layer options. */
  freeAlpha?: boolean;
  webSearch?: boolean;
  fast?: boolean;
}

const SET_2K = "2048x2048 2304x1728 2848x1600 2496x1664 3136x1344";
const SET_3K = "3072x3072 3456x2592 4096x2304 3744x2496 4704x2016";
const SET_4K = "4096x4096 4704x3520 5504x3040 4992x3328 6240x2656";

const FLASH: Family = {
  presets: {
    "1K": "1024x1024 1152x864 1424x800 1248x832 1568x672",
    "1.5K": "1536x1536 1792x1344 2048x1152 1872x1248 2352x1008",
    "2K": "2048x2048 2368x1776 2816x1584 2496x1664 3136x1344",
  },
  defaultSize: "2K",
  pixels: [921_600, 4_624_220],
  references: 10,
  sets: false,
  format: "jpeg",
};
const PRO: Family = { ...FLASH, fast: true };
const V55: Family = { ...FLASH, format: "png", freeAlpha: true };
const V45: Family = {
  presets: { "2K": SET_2K, "4K": SET_4K },
  defaultSize: "2048x2048",
  pixels: [3_686_400, 16_777_216],
  references: 14,
  sets: true,
};
const LITE: Family = { ...V45, presets: { ...V45.presets, "3K": SET_3K }, format: "jpeg", webSearch: true };
const V40: Family = {
  ...V45,
  presets: { "1K": "1024x1024 1152x864 1280x720 1248x832 1512x648", ...V45.presets },
  pixels: [921_600, 16_777_216],
  fast: true,
};

export interface Model {
  id: string;
  /** Absent for chat models. */
  family?: Family;
  status: ModelStatus;
  /** Other ids that reach it, such as endpoint ids. `GET /models` leaves them out. */
  aliases: string[];
}

type Row = [id: string, family?: Family, status?: ModelStatus, alias?: string];

const CATALOGUES: Record<Region, Row[]> = {
  china: [
    ["doubao-seedream-5-5-261028", V55],
    ["doubao-seedream-5-0-pro-260628", PRO],
    ["doubao-seedream-5-0-flash-260915", FLASH],
    ["doubao-seedream-5-0-260128", LITE, "Shutdown", "doubao-seedream-5-0-lite-260128"],
    ["doubao-seedream-4-5-251128", V45, "Shutdown"],
    ["doubao-seedream-4-0-250828", V40, "Shutdown"],
    ["doubao-seedream-4-0-20260415", V40],
    ["doubao-seedream-3-0-t2i-250415", V40, "Shutdown"],
    ["doubao-seed-2-1-lite-260915"],
    ["doubao-seed-2-1-pro-260915"],
    ["doubao-seed-2-0-mini-260428"],
  ],
  byteplus: [
    ["dola-seedream-5-5-261028", V55],
    ["dola-seedream-5-0-pro-260628", PRO],
    ["dola-seedream-5-0-flash-260915", FLASH],
    ["seedream-5-0-260128", LITE, "Live", "seedream-5-0-lite-260128"],
    ["seedream-4-5-251128", V45],
    ["seedream-4-0-250828", V40],
    ["seedream-4-0-20260415", V40],
    ["seed-2-0-lite-260428"],
    ["seed-2-0-mini-260428"],
    ["dola-seed-2-1-turbo-260628"],
  ],
};

const PLAN: Row[] = [
  ["doubao-seedream-5.0-pro", PRO, "Live", "doubao-seedream-5-0-pro-260628"],
  ["doubao-seedream-5.0-lite", LITE, "Live", "doubao-seedream-5-0-lite-260128"],
  ["doubao-seedream-5.5", V55],
  ["doubao-seed-2.0-pro"],
];

export function catalogue(region: Region): Model[] {
  return modelsOf(CATALOGUES[region]);
}

export function planCatalogue(ids: true | string[]): Model[] {
  return modelsOf(PLAN.filter(([id, family]) => ids === true ? family !== V55 : ids.includes(id)));
}

function modelsOf(rows: Row[]): Model[] {
  return rows.map(([id, family, status = "Live", alias]) => ({
    id,
    family,
    status,
    aliases: alias ? [alias] : [],
  }));
}

export function listEntry({ id, family, status }: Model): object {
  const version = id.slice(id.lastIndexOf("-") + 1);
  return {
    id,
    object: "model",
    name: id.slice(0, -version.length - 1),
    version,
    created: Date.parse(version.slice(-6).replace(/(..)(..)(..)/, "20$1-$2-$3")) / 1000,
    domain: family ? "ImageGeneration" : "VLM",
    status: status === "Live" ? undefined : status,
    task_type: family ? ["TextToImage", "ImageToImage"] : ["VisualQuestionAnswering"],
    features: {},
    token_limits: {},
    modalities: { input_modalities: ["text", "image"], output_modalities: [family ? "image" : "text"] },
  };
}
