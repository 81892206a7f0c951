/**
 * A strict, stateful PixelLab on loopback: REST v2 and MCP on one state, and an image host on a second port.
 *
 * ```ts
 * const pixellab = startPixelLab({ now: clock.now, durations: { create: 0, animate: 0 } });
 * const { key } = pixellab.addAccount({ generations: 100, slots: 8 });
 * // Start the server with MCP_UPSTREAM_URL = pixellab.mcpUrl and PIXELLAB_API_KEYS = key.
 * pixellab.failNext("heavy-load", { tool: "animate_character", direction: ["north", "west"] });
 * pixellab.network.inject(toolCall("create_character"), { kind: "lose-reply" });
 * pixellab.outage({ ms: 60_000, only: "POST" });
 * assert.deepEqual(pixellab.wrongKeyCalls, []);
 * await pixellab.close();
 * ```
 *
 * It runs no timers: a job is finished once `now()` has passed its end, and forgotten 8 hours later.
 *
 * Each file in `rest/` ends with its routes. A route has the name of the MCP tool that does the same
 * (`create_character` for every character route), so `failNext`, `toolCall` and the ledger treat both alike.
 * Prices are in `prices.ts`. Generations are spent first, then credits at $0.005 each.
 *
 * Pictures follow their words: colours, terrains (`art/terrain.ts`), things (`art/models.ts`, `art/items.ts`) and
 * numbered lists (`1). sword 2). coin`). Images that are sent must be PNG, except for a concept image.
 *
 * Without a token:
 * - `GET /v2/characters/<id>/{zip,spritesheet}`, `/mcp/{characters,objects}/<id>/{download,spritesheet}`,
 *   `/mcp/map-objects/<id>/download`: 423 with `Retry-After` while anything runs, 410 for a failed asset
 * - `GET /file/...` on the image host: 403 with an `Authorization` header, or without a `User-Agent`
 */
import { Hono } from "hono";
import { type Match, Network } from "../kit.ts";
import type { Pixels } from "./art/pixels.ts";
import { downloadRoutes, imageHostRoutes } from "./downloads.ts";
import { httpFailure } from "./faults.ts";
import { callTool, mcpRoutes } from "./mcp/mod.ts";
import type { Schema } from "./mcp/schemas/dialect.ts";
import type * as Model from "./model.ts";
import { pictureOf } from "./pictures.ts";
import { findRoute, restRoutes, runRoute } from "./rest/mod.ts";
import type { Switches } from "./switches.ts";
import { bearerOf, World } from "./world.ts";

export type { Account, Asset, Call, Charge, Fault, Job, PixelLabOptions } from "./model.ts";
export { SWITCH_VALUES } from "./switches.ts";
export type { Pixels, Schema, Switches };

export interface PixelLabSimulator {
  /** The origin of REST, MCP and downloads. */
  url: string;
  /** The value for `MCP_UPSTREAM_URL`. */
  mcpUrl: string;
  /** The request log, lost replies, stalls and holds. */
  network: Network;
  /** The same for the image host, whose origin is `imageHost.url`. */
  imageHost: Network;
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

  /**
   * Milliseconds that jobs submitted from now on take: `create` (120,000) and `animate` (45,000), after
   * waiting `queue` (0), during which cancelling is free. On REST, a finished animation is missing from its
   * asset for `listLag` (0), and a bill from the balance for `balanceLag` (0).
   */
  durations: Model.Durations;
  /** Ends every running job now, hung ones too. */
  finishJobs(): void;

  /** Milliseconds that the service's clock is ahead of `now()`, in its timestamps and its `Date` header. */
  clockSkew: number;

  /** Forms that the service has had or may have, listed in `switches.ts`. Assign at any time. */
  switches: Switches;
  /** Changes an MCP tool's input schema, as listed and as enforced: `(s) => s.properties.seed = {type: "integer"}`. */
  editSchema(tool: string, edit: (schema: Schema & Required<Pick<Schema, "properties">>) => unknown): void;

  /**
   * Spoils the next call that fits `times` (1), `key` and `tool`; `direction` picks one or more of an
   * animation's jobs. A REST GET is spoilt only if `tool` names it, such as `get_job` or `get_character`.
   * Refusals are a status on REST, and text in an HTTP 200 on MCP.
   * - Any call, nothing done: `no-token`, `bad-key`, `not-found`, `not-ready`, `bad-argument`
   * - Any call, nothing done, this status: 401, 429, 500, 502, 503, 529, with `retryAfter` seconds if given
   * - Paid calls, nothing done: `create-slots`, `animation-slots`, `quota`, `duplicate`
   * - The job fails unbilled: `heavy-load`, `high-demand`, `worker-hiccup`, `quota-in-flight`
   * - The job fails and is billed: `billed-failure`
   * - Billed: `hang` (stays at 95% and keeps its slot), `garbled` (the receipt names no id),
   *   `short-images` (the first two reads of the completed job lack an image), `expired` (the job is 404 from
   *   the moment that it ends), `unknown-status` (`finalizing` while it runs), `ends-during-cancel` (409)
   */
  failNext(fault: Model.Fault, target?: Model.FaultTarget): void;
  /** Asks `choose` about every call, for random faults in long runs. A fault that does not fit is ignored. */
  setChaos(choose: Model.Chaos | undefined): void;
  /**
   * Answers every request to `url` with `status` (503) for `ms`, or until the returned function is called.
   * `only: "POST"` spares reads, `key` spares other keys, and with `takesEffect` the work is done and billed
   * all the same. A run of 401s is `outage({ status: 401, ms })`. The image host stays up.
   */
  outage(outage?: Model.Outage): () => void;
  /** Drops pending faults, outages and chaos, the network's too. */
  clearFaults(): void;

  /**
   * One entry per call that made something, oldest first:
   * `{ account (its key), tool, route, description, ids (new assets), jobIds, at }`, and for an animation
   * `{ parentId, animationGroupId, directions }` with empty `ids`. `price` is the bill in generations, paid
   * as `generations` and `usd`. It leaves out what was `refunded` for cancelled jobs and, from the start, for
   * those that are going to fail.
   */
  ledger: Model.Charge[];
  /** Every call but REST GETs, refused ones too: `{ key, tool, args, route }`. Empty with `recordRequests: false`. */
  calls: Model.Call[];
  /** Calls that named another account's asset, as `{ key, tool, args }`. They were told "not found". */
  wrongKeyCalls: Model.Call[];
  /** Undeleted assets by id: `{ kind, account, name, description, tags, directions, animations, ... }`. */
  assets: ReadonlyMap<string, Model.Asset>;
  /** Undeleted tilesets, tiles and panels by id: `{ kind, job }`. */
  artworks: ReadonlyMap<string, Model.Artwork>;
  /** Every background job by id, expired ones too. */
  jobs: ReadonlyMap<string, Model.Job>;

  /**
   * Makes something as the account's owner might on the website: finished at once, free, and in no log.
   * Takes a REST create, and returns the new id:
   * `addFromWebsite(key, "/create-character-v3", { description: "knight" })`.
   */
  addFromWebsite(key: string, path: string, body: Model.Args): string;
  /** Stores an image in the account, and returns the `upload:<id>` or `gallery:<id>` that MCP tools take. */
  addReference(key: string, scheme: "upload" | "gallery", size?: Model.Size): string;

  /**
   * Calls an MCP tool without HTTP, as another client of the account might. `id` is the receipt's. It is not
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

/** Matches the MCP calls and REST writes of one tool. For a REST read, match on `"GET /v2/characters"`. */
export function toolCall(tool: string): Match {
  return ({ method, path, body }) => {
    if (path === "/mcp") return new RegExp(`"name":\\s*"${tool}"`).test(body);
    return method !== "GET" && findRoute(method, path)?.[0].tool === tool;
  };
}

/** Puts outages and the service's own `Date` in front of its routes. */
async function answer(world: World, api: Hono, request: Request): Promise<Response> {
  const key = bearerOf(request.headers.get("authorization") ?? undefined);
  const outage = world.faults.outageFor(request.method, key, world.now());
  if (outage?.takesEffect) await api.fetch(request);
  const response = outage ? httpFailure(outage.status ?? 503) : await api.fetch(request);
  response.headers.set("date", new Date(world.now() + world.clockSkew).toUTCString());
  return response;
}

function addFromWebsite(world: World, key: string, path: string, args: Model.Args): string {
  const account = required(world.accounts.get(key), "account");
  const [route, params] = required(findRoute("POST", `/v2${path}`), `route ${path}`);
  const { generations, usd, slots, peakSlots } = account;
  const entries = world.ledger.length;
  try {
    Object.assign(account, { usd: 1e6, slots: Infinity });
    runRoute(
      { world, account, call: { key, tool: route.tool, args, route: `POST /v2${path}` } },
      route,
      args,
      params,
    );
  } finally {
    Object.assign(account, { generations, usd, slots, peakSlots });
  }
  const charge = required(world.ledger.splice(entries)[0], `create ${path}`);
  for (const id of charge.jobIds) world.finish(required(world.jobs.get(id), "job"));
  return required(charge.ids[0] ?? charge.animationGroupId ?? charge.jobIds[0], `create ${path}`);
}

/** Options: `now`, `port`, `recordRequests`, and starting values of `durations`, `switches` and `clockSkew`. */
export function startPixelLab(options: Model.PixelLabOptions = {}): PixelLabSimulator {
  const world = new World(options);
  const images = imageHostRoutes(world);
  const api = new Hono()
    .route("/", mcpRoutes(world))
    .route("/", downloadRoutes(world))
    .route("/", images)
    .route("/v2", restRoutes(world))
    .notFound((c) => c.json({ detail: "Not Found" }, 404));
  const network = new Network((request) => answer(world, api, request), options);
  const imageHost = new Network((request) => images.fetch(request), { ...options, port: 0 });
  world.origin = network.url;
  world.imageOrigin = imageHost.url;

  return {
    url: network.url,
    mcpUrl: `${network.url}/mcp`,
    network,
    imageHost,
    async close() {
      await Promise.all([network.close(), imageHost.close()]);
    },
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
    get clockSkew() {
      return world.clockSkew;
    },
    set clockSkew(ms) {
      world.clockSkew = ms;
    },
    switches: world.switches,
    editSchema: (tool, edit) => world.catalogue.edit(tool, edit),
    failNext: (fault, target) => world.faults.add(fault, target),
    setChaos: (choose) => world.faults.chaos = choose,
    outage: (outage = {}) => world.faults.startOutage(outage, world.now()),
    clearFaults() {
      world.faults.clear();
      network.clearFaults();
      imageHost.clearFaults();
    },
    ledger: world.ledger,
    calls: world.calls,
    wrongKeyCalls: world.wrongKeyCalls,
    assets: world.assets,
    artworks: world.artworks,
    jobs: world.jobs,
    addFromWebsite: (key, path, body) => addFromWebsite(world, key, path, body),
    addReference(key, scheme, size = { width: 64, height: 64 }) {
      const reference = `${scheme}:${crypto.randomUUID()}`;
      world.references.set(reference, { ...size, account: required(world.accounts.get(key), "account") });
      return reference;
    },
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
