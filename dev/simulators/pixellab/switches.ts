/** Forms that the service has had, or may have where its behaviour is not known. The first is the default. */
export const SWITCH_VALUES = {
  // REST and MCP

  /** Candidates left in review close ranks after a selection: with new links, or with `positions` keeping theirs. */
  renumberCandidates: [false, true, "positions"],
  /** Pro characters, states, objects and Tiles Pro: 10, 15 or 25 by size, or always 10, or always 25. */
  proPrices: ["by-size", "lowest", "highest"],
  /** Export 3.1, or the older layout. */
  zipLayout: ["states", "flat"],
  /** Adds `../`, absolute and backslash entries to ZIPs, and an animation named `../../escape`. */
  hostileZipNames: [false, true],

  // REST

  /** Pro characters, 8-direction objects and generated frames come out larger than was asked. */
  growCanvases: [true, false],
  /** The 429 of a paid plan: `Maximum 8 concurrent background jobs (Tier 1)`, or `Too many requests`. */
  slotText: ["tiered", "vague"],
  /** Animating a character with too few slots starts what fits (500 if nothing does), or nothing. */
  whenSlotsAreShort: ["partial", 500, 429],
  /** The status for an unknown template id, or a job that fails. */
  unknownTemplate: [422, 400, 404, "failed-job"],
  /** A direction that is still being drawn counts for the 409. If not, it is drawn and billed twice. */
  runningDirectionConflicts: [true, false],
  /** An animation group whose every direction failed can be appended to, or is 404. */
  failedGroups: ["kept", "gone"],
  /** An object without states has a state group. If not, its `group_id` is null and a rename is 409. */
  loneObjectsHaveGroup: [true, false],
  /** A job cancelled while it is being drawn completes and is billed, fails and is billed, or fails free. */
  cancelledWhileRunning: ["completes", "billed", "free"],
  /** A running job has a `last_response`. */
  reportsProgress: [true, false],
  /** Where a job's bill is: `usage` and `billing_usage`, only the latter, or neither (a dollar zero). */
  billIn: ["usage", "billing_usage", "nowhere"],
  /** The key of a failed job's reason. */
  failureKey: ["detail", "error"],
  /** Images in jobs: PNG, PNG behind a `data:` prefix, raw RGBA typed `base64`, or typed `rgba_bytes`. */
  jobImages: ["png", "data-url", "rgba", "rgba_bytes"],
  /** The key of the result of `edit-image-pixen` and `image-to-pixelart-pro`. */
  singleImageKey: ["images", "image"],
  /** The getter of a tileset that is still being drawn. */
  runningTileset: [423, 404],
  /** The getter of tiles whose job failed. */
  failedTiles: [410, 404, 423, 500],
  /** If not, a tileset's `terrain_ids` is null, and it cannot be chained. */
  givesTerrainIds: [true, false],
  /** A tile in `tile_rules` is `{ mask: 5 }`, or just `5`. */
  tileMasks: ["object", "number"],
  /** What the data of a Tiles Pro style tile must be. */
  styleTiles: ["png", "rgba"],
  /** The key of the price in a Pro Flash quote. */
  flashQuoteKey: ["generations", "estimated_generations", "total"],

  // MCP

  /** Where the images of assets made through MCP are. Those made through REST are always on the image host. */
  mcpLinks: ["api", "image-host"],
  helpTool: ["search_help", "agent_help"],
  /** `noisy-sse` has CRLF, a comment and a notification before the answer. */
  framing: ["sse", "json", "noisy-sse"],
  /** The emoji wording of 2025 for character receipts, progress and failures. */
  prose: [false, true],
  /** Frame URLs with `{i}`, each listed, or under a heading per direction. */
  animationUrls: ["template", "listed", "per-direction"],
  reviewUrls: ["listed", "template"],
  /** `animate_character` names its animation group. */
  groupInReceipt: [true, false],
  /** A state's id is on an `id:` line, and does not just follow the source's. */
  idInStateReceipt: [true, false],
  sizeSign: ["x", "×"],
  /** Image blocks come before the text. */
  imagesFirst: [false, true],
  /** `isError` is set on quota, not-found, not-ready and bad-argument texts. */
  flagRefusals: [false, true],
  /** Animations made through MCP from now on have 8 more pixels on each side. */
  largerFrames: [false, true],
  emptyToolList: [false, true],
} as const;

export type Switches = { -readonly [Name in keyof typeof SWITCH_VALUES]: typeof SWITCH_VALUES[Name][number] };

export function defaultSwitches(): Switches {
  const defaults = Object.entries(SWITCH_VALUES).map(([name, [first]]) => [name, first]);
  return Object.fromEntries(defaults) as Switches;
}
