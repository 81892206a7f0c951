/**
 * A stateful PixelLab on loopback: its MCP endpoint, REST getters, downloads and image host.
 *
 * ```ts
 * const pixellab = startPixelLab({ now: clock.now, durations: { create: 0, animate: 0 } });
 * const { key } = pixellab.addAccount({ generations: 100, slots: 8 });
 * // Start the server with MCP_UPSTREAM_URL = pixellab.mcpUrl and PIXELLAB_API_KEYS = key.
 * pixellab.failNext("create-slots");
 * assert.deepEqual(pixellab.wrongKeyCalls, []);
 * await pixellab.close();
 * ```
 *
 * It runs no timers: a job is finished once `now()` has passed its end.
 *
 * Prices in generations. Character: standard 1, v3 2 up to 88 px (9 at most). Pro characters, states and
 * 1- or 8-direction objects: 10 up to 64 px, 15 up to 128, else 25. Map object 1. Animation: 1 a direction
 * on small sprites. Generations go first, then credits at $0.005 each. A job that is going to fail is free.
 *
 * Routes, for `network.inject`, `hold` and `seen`:
 * - `POST /mcp` (`toolCall(name)` matches one tool)
 * - `GET /v2/balance`, `/v2/characters[/<id>[/zip]]`, `/v2/objects[/<id>]`; `POST /v2/objects/<id>/select-frames`
 * - `GET /mcp/{characters,objects}/<id>/{download,spritesheet}`, `/mcp/map-objects/<id>/download`:
 *   423 with `Retry-After` while anything runs, 410 for a failed asset
 * - `GET /file/pixellab-characters/...`, the image host: 403 if sent an `Authorization` header
 */
import { Hono } from "hono";
import { type Match, Network } from "../kit.ts";
import type { Pixels } from "./art/stage.ts";
import { downloadRoutes } from "./downloads.ts";
import { callTool, mcpRoutes } from "./mcp.ts";
import type * as Model from "./model.ts";
import { pictureOf } from "./pictures.ts";
import { restRoutes } from "./rest.ts";
import type { Schema } from "./schemas/dialect.ts";
import { World } from "./world.ts";

export type { Account, Asset, Call, Charge, Fault, PixelLabOptions, Switches } from "./model.ts";
export type { Pixels, Schema };

export interface PixelLabSimulator {
  /** The origin of REST, downloads and images. */
  url: string;
  /** The value for `MCP_UPSTREAM_URL`. */
  mcpUrl: string;
  /** The request log, lost replies, stalls and holds. */
  network: Network;
  close(): Promise<void>;

  /**
   * Opens an account and returns it live: read or assign its fields at any time.
   * Settings and their defaults: `key` (random), `generations` (2000), `total`, `usd` (0), `slots` (8),
   * `status` (`active`; `trial` has no map objects, `expired` cannot spend generations), `plan`,
   * `resetsOn` (a date), `revoked` (false; true makes it a bad key).
   * Counters: `balanceProbes` (REST and MCP), `peakSlots` (the most jobs that ever ran at once).
   */
  addAccount(settings?: Partial<Model.Account>): Model.Account;
  /** How many of the key's slots are taken now. */
  slotsUsed(key: string): number;
  /** Balance requests on all keys, bad ones included. Assign 0 to start counting afresh. */
  balanceProbes: number;

  /** Milliseconds that jobs submitted from now on take: `create` (120,000) and `animate` (45,000). */
  durations: Model.Durations;
  /** Ends every running job now, hung ones too. */
  finishJobs(): void;

  /**
   * Forms that the service has had or may have. Assign at any time; the first value is the default.
   * - `helpTool`: `search_help`, `agent_help`
   * - `framing`: `sse`, `json`, `noisy-sse` (CRLF, a comment and a notification before the answer)
   * - `prose`: false, true (the emoji wording of 2025 for character receipts, progress and failures)
   * - `animationUrls`: `template` (`{i}`), `listed` (every URL), `per-direction` (`walk (south, 6f)`)
   * - `reviewUrls`: `listed`, `template`
   * - `groupInReceipt`: true, false (`animate_character` does not name its animation group)
   * - `idInStateReceipt`: true, false (the new id follows the source's, on no `id:` line)
   * - `sizeSign`: `x`, `×`
   * - `imagesFirst`: false, true (image blocks come before the text)
   * - `flagRefusals`: false, true (`isError` on quota, not-found, not-ready and bad-argument texts)
   * - `renumberCandidates`: false, true (frames left in review close ranks after a selection)
   * - `zipLayout`: `states` (export 3.1), `flat` (the older one)
   * - `hostileZipNames`: false, true (adds `../`, absolute and backslash entries, and an animation named
   *   `../../escape` that the metadata points to)
   * - `largerFrames`: false, true (animations made from now on have 8 more pixels on each side)
   * - `emptyToolList`: false, true
   */
  switches: Model.Switches;
  /** Changes a tool's input schema, as listed and as enforced: `(s) => s.properties.seed = {type: "integer"}`. */
  editSchema(tool: string, edit: (schema: Schema & Required<Pick<Schema, "properties">>) => unknown): void;

  /**
   * Spoils the next tool call that fits `times` (1), `key`, `tool`; `direction` picks one animation job.
   * - Any tool, nothing done, HTTP 200 text: `no-token`, `bad-key`, `not-found`, `not-ready`, `bad-argument`
   * - Any tool, nothing done, real status: 401, 429, 500, 502, 503, 529, with `retryAfter` seconds if given
   * - Paid tools, nothing done, HTTP 200 text: `create-slots`, `animation-slots`, `quota`, `duplicate`
   * - Paid tools, accepted, then the job fails unbilled: `quota-in-flight`, `heavy-load`, `worker-hiccup`
   * - Paid tools, billed: `hang` (stays at 95% and keeps its slot), `garbled` (the receipt names no id)
   */
  failNext(fault: Model.Fault, target?: Model.FaultTarget): void;
  /** Asks `choose` about every tool call, for random faults in long runs. A fault that does not fit is ignored. */
  setChaos(choose: Model.Chaos | undefined): void;
  /** Drops pending faults and chaos, the network's too. */
  clearFaults(): void;

  /**
   * One entry per call that made something, oldest first:
   * `{ account (its key), tool, description, ids (new assets), generations, usd, at }`, and for an animation
   * `{ parentId, animationGroupId, directions }` with empty `ids`.
   */
  ledger: Model.Charge[];
  /** Every tool call, refused ones too, as `{ key, tool, args }`. Empty with `recordRequests: false`. */
  calls: Model.Call[];
  /** Calls that named another account's asset, as `{ key, tool, args }`. They were told "not found". */
  wrongKeyCalls: Model.Call[];
  /** Undeleted assets by id: `{ kind, account, name, description, tags, directions, animations, ... }`. */
  assets: ReadonlyMap<string, Model.Asset>;

  /**
   * Calls a tool without HTTP, as the account's owner might on the website. `id` is the receipt's. It is not
   * in `calls` and escapes `failNext` and chaos; `spoil` gives it a fault of its own.
   */
  call(
    key: string,
    tool: string,
    args?: Model.Args,
    spoil?: { fault: Model.Fault; direction?: string },
  ): { text: string; isError: boolean; id?: string };
  /**
   * The exact RGBA pixels `{ width, height, data }` of a rotation or, given `animation` (its name or group
   * id) and `frame`, of one frame. `direction` defaults to the first: `south`, or `unknown` on flat objects.
   */
  pixels(id: string, which?: { direction?: string; animation?: string; frame?: number }): Pixels;
}

/** Matches calls of one tool: `network.inject(toolCall("create_character"), { kind: "lose-reply" })`. */
export function toolCall(tool: string): Match {
  return ({ path, body }) => path === "/mcp" && new RegExp(`"name":\\s*"${tool}"`).test(body);
}

/** Options: `now`, `port`, `recordRequests`, and starting values of `durations` and `switches`. */
export function startPixelLab(options: Model.PixelLabOptions = {}): PixelLabSimulator {
  const world = new World(options);
  const app = new Hono()
    .route("/", mcpRoutes(world))
    .route("/", downloadRoutes(world))
    .route("/v2", restRoutes(world))
    .notFound((c) => c.json({ detail: "Not Found" }, 404));
  const network = new Network((request) => app.fetch(request), options);
  world.origin = network.url;

  return {
    url: network.url,
    mcpUrl: `${network.url}/mcp`,
    network,
    close: () => network.close(),
    addAccount: (settings) => world.addAccount(settings),
    slotsUsed: (key) => world.runningJobs(required(world.accounts.get(key), "account")).length,
    get balanceProbes() {
      return world.balanceProbes;
    },
    set balanceProbes(count) {
      world.balanceProbes = count;
    },
    get durations() {
      return world.durations;
    },
    set durations(durations) {
      world.durations = durations;
    },
    finishJobs: () => world.finishJobs(),
    switches: world.switches,
    editSchema: (tool, edit) => world.catalogue.edit(tool, edit),
    failNext: (fault, target) => world.faults.add(fault, target),
    setChaos: (choose) => world.faults.chaos = choose,
    clearFaults() {
      world.faults.clear();
      network.clearFaults();
    },
    ledger: world.ledger,
    calls: world.calls,
    wrongKeyCalls: world.wrongKeyCalls,
    assets: world.assets,
    call(key, tool, args = {}, spoil) {
      const { text, isError = false } = callTool(world, { key, tool, args }, spoil);
      return { text, isError, id: /^id: (\S+)/m.exec(text)?.[1] };
    },
    pixels(id, { direction, animation, frame = 0 } = {}) {
      const asset = required(world.assets.get(id), `asset ${id}`);
      const facing = direction ?? asset.directions[0];
      if (animation === undefined) return pictureOf(asset, { direction: facing }).pixels;
      const clip = asset.animations
        .filter(({ name, groupId }) => animation === name || animation === groupId)
        .flatMap(({ clips }) => clips)
        .findLast((clip) => clip.direction === facing && frame < clip.frames);
      return pictureOf(asset, { clip: required(clip, `frame ${frame} of ${animation}, ${facing}`), frame })
        .pixels;
    },
  };
}

function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`The PixelLab simulator has no such ${what}`);
  return value;
}
