/**
 * A stateful stand-in for Dreambooth Studio, on loopback.
 *
 * ```ts
 * const studio = startStudio({ now: clock.now });
 * const token = studio.issueToken("write"); // point DREAMBOOTH_API_URL at studio.url
 * studio.faults.digitalModeOff = true; // switches are plain fields, see `Faults` below
 * studio.network.inject("POST /api/filters", { kind: "lose-reply" }); // or "gateway", "stall", "reply"
 * studio.ledger("filter").map((entry) => entry.label); // what was really made
 * await studio.close();
 * ```
 *
 * **Seeded account** (`studio.account`; its lists are live, so read expected values from them or edit them):
 * - `projects`: "Bandung Braga" (one live device), "Jakarta Mall Kiosk" (one idle, one offline with null
 *   readings), "Bali Wedding Pop-up" (closed on purpose), "Surabaya Campus Fair" (no device, slug or
 *   sessions) and the soft-deleted "Old Test Booth". `studio.booth("Bandung")` finds one.
 * - `sessions`: 60 UTC days up to now, newest first, with `customerName`, `customerEmail` and
 *   `customerPhone` (every guest address ends in `@guest.example`). Revenue is summed from them on each
 *   request; `wallet` and `media` are derived from them once.
 * - `credits` (120, plan "pro"), one own frame and one own filter.
 *
 * **Limits**: 10 frame generations a UTC day, 10 drafts an hour (both in `account.limits`), 3 full
 * generations and 5 redraws a draft, drafts last 7 days, access tokens 1 hour, device links 5 minutes.
 *
 * **Prompts**: one naming a franchise (Disney, Pokemon, Marvel, ...) is refused as a frame. A booth's title is
 * its prompt's first quoted phrase, else its theme's ("wedding" gives "Wedding Day"); the proposed slug is
 * free when the draft is made. Themes: wedding, birthday, neon, retro, tropical, corporate.
 *
 * **Ids** of frames, filters or effects that the account cannot use are rejected by a draft edit, and left
 * out without a word by a create: check `studio.booth(title).frameIds`.
 *
 * @module
 */

import { type Match, Network, type SeenRequest, type SimulatorOptions } from "../kit.ts";
import { buildApp } from "./app.ts";
import { CATALOG } from "./catalog.ts";
import { docsIndex, type DocsPage } from "./docs.ts";
import { addForeignBooth, newAccount, newProject, seedAccount } from "./seed.ts";
import type { Account, Draft, LedgerEntry, LedgerKind, Project, TokenKind } from "./types.ts";
import { World } from "./world.ts";

export type * from "./types.ts";
export type { DocsPage };

export interface StudioOptions extends SimulatorOptions {
  /** Real time that each generation takes. Default 0. In tests, use `network.hold` instead. */
  latencyMs?: number;
  /** Put in image links instead of `url` (say, an https CDN name). The paths are still served at `url`. */
  imageOrigin?: string;
  faults?: Faults;
}

/** All off by default. Queues are used up, one entry a request. Network faults are on `studio.network`. */
export interface Faults {
  /** Booth routes answer 404 `Not found`, before looking at the token. */
  digitalModeOff?: boolean;
  /** Prefixes such as `"GET /api/filters/preview"` that answer an HTML 404. */
  notDeployed?: string[];
  /** Device monitoring answers 500. */
  monitoringDown?: boolean;
  /** Every nullable device field is null. */
  nullDeviceFields?: boolean;
  /**
   * Changes JSON replies of the data routes. `retyped`: numbers become strings, money `$numberDecimal`, and
   * `screenSize` `"1080x1920"`. `null` and `missing`: numbers become null or vanish. `extra`: every object gains
   * `internalNote`. A function rewrites the body as it likes.
   */
  drift?:
    | "retyped"
    | "null"
    | "missing"
    | "extra"
    | ((body: Record<string, unknown>, path: string) => unknown);
  /** The booth list is `{projects}` instead of a bare array. */
  wrapProjects?: boolean;
  /** Paged reads always give page 1. */
  ignorePage?: boolean;
  /** Queue for frame prompts, all HTTP 200. Only `image`, `no-url` and `insecure-url` spend allowance. */
  frameOutcomes?:
    ("image" | "quota" | "blocked" | "blocked-nested" | "no-image" | "no-url" | "insecure-url")[];
  /** A repeated `generationRequestId` draws and spends again. */
  noReplay?: boolean;
  /** Queue for designs and redraws: 500 `Generation failed`, or 200 with a null spec. Neither spends. */
  draftOutcomes?: ("failed" | "null-spec")[];
  /** New drafts lay their text over the image, so headline and subtext can be edited. */
  textLayout?: boolean;
  /** A rebuild forgets the draft's settings and chosen ids. */
  rebuildDropsOverrides?: boolean;
  /** Queue for a draft's frames; nothing is drawn. */
  draftFrames?: ("drawing" | "unavailable")[];
  /** Asking again for a draft's frames draws and spends again. */
  redrawDraftFrames?: boolean;
  /** Booth writes answer 401 `AUTH_REQUIRED`: to `all` tokens, or to those that are `read-only`. */
  boothAuthRequired?: "all" | "read-only";
  /** Slug lookups and the effect catalogue need no valid token. */
  publicLookups?: boolean;
  /** Each refresh gives a new refresh token and ends the old one. */
  rotateRefreshTokens?: boolean;
  /** Revoking a refresh token also ends its access tokens. */
  revokeAccessTokens?: boolean;
  /** The person declines on the consent page. */
  denyConsent?: boolean;
  /** The person grants reading alone, whatever was asked. */
  grantReadOnly?: boolean;
  /** Any other OAuth `resource` gets `invalid_target`. */
  onlyResource?: string;
  /** The name of the device flow's link, instead of `oauthUrl`. */
  deviceLinkField?: "authUrl" | "url";
  /** The device flow's `expired` and `not_found` come as 410 and 404 instead of 200. */
  deviceErrorStatuses?: boolean;
}

export class StudioSimulator {
  /** The origin of the API, the OAuth issuer and the images. */
  readonly url: string;
  /** Request log, injected network faults and holds. */
  readonly network: Network;
  /** The seeded account, which every method uses unless given another. */
  readonly account: Account;
  readonly faults: Faults;
  /** Public `frames` and official `filters` (`{_id, name}`; one is "Normal"), and `effects` (`{id, title}`). */
  readonly catalog = CATALOG;
  /**
   * The search index of each language; edit it to play a deploy. Only the six pages on Studio's own plans
   * contain "Rp". "paper jam" stands past the first 500 characters of the English "Printers".
   */
  readonly docs: Record<"en" | "id", DocsPage[]> = { en: docsIndex("en"), id: docsIndex("id") };
  /** Requests no client may make: PUT, DELETE, admin routes, cookies, `ownerEmail`, a token sent to an image. */
  readonly violations: string[];
  #world: World;

  constructor(options: StudioOptions) {
    const world = this.#world = new World(options, this.docs);
    const app = buildApp(world);
    this.network = new Network((request) => app.fetch(request), options);
    this.url = world.url = this.network.url;
    this.faults = world.faults;
    this.violations = world.violations;
    this.account = world.visitor = this.addAccount({ email: "operator@example.com" });
  }

  /** Another account, with the same seeded booths under its own ids and slugs, or `empty`. */
  addAccount({ email, empty }: { email?: string; empty?: boolean } = {}): Account {
    const world = this.#world;
    const account = newAccount(world, email ?? `operator${world.accounts.length + 1}@example.com`);
    if (!empty) seedAccount(world, account);
    return account;
  }

  /** The booth whose title is `text`, else the first that contains it. Throws if there is none. */
  booth(text: string, account = this.account): Project {
    const found = account.projects.find(({ title }) => title === text) ??
      account.projects.find(({ title }) => title.includes(text));
    if (!found) throw new Error(`No booth's title contains "${text}"`);
    return found;
  }

  /** Adds "Kuala Lumpur Pavilion", whose sessions are in MYR. */
  mixCurrencies(account = this.account): Project {
    return addForeignBooth(this.#world, account);
  }

  /**
   * Everything spent or made, oldest first: of one kind or all, in one account or all. An entry's `label` is
   * the prompt or hint (`frame-generation`, `draft`, `rebuild`, `redraw`) or the name or title (`drawn-frames`,
   * `filter`, `frame`, `copy`, `booth`); `id` is what was made, and `source` what it was made from.
   */
  ledger(kind?: LedgerKind, account?: Account): LedgerEntry[] {
    return this.#world.ledger.filter((entry) =>
      (!kind || entry.kind === kind) && (!account || entry.account === account.email)
    );
  }

  /** `write` and `read` are OAuth access tokens (1 hour); a `device` token (1 year) never writes. */
  issueToken(kind: TokenKind = "write", options: { account?: Account; ttlMs?: number } = {}): string {
    return this.#world.issueToken(kind, options.account ?? this.account, options);
  }

  /** Studio answers 401 to this token from now on. */
  expireToken(token: string): void {
    this.#world.tokens.delete(token);
  }

  /** Ends all access and device tokens of the account. Refresh tokens go on working. */
  expireTokens(account = this.account): void {
    for (const [token, held] of this.#world.tokens) if (held.account === account) this.expireToken(token);
  }

  /** Ends the account's refresh tokens, as disconnecting the app in the dashboard does. */
  revokeRefreshTokens(account = this.account): void {
    const grants = this.#world.refreshTokens;
    for (const [token, grant] of grants) if (grant.account === account) grants.delete(token);
  }

  /** Chooses who approves when an OAuth authorize link or a device link is opened (a plain `fetch` does it). */
  signInAs(account: Account): void {
    this.#world.visitor = account;
  }

  /** Approves the newest pending device flow. Throws if there is none. */
  approveDeviceFlow(account = this.account): void {
    const flow = [...this.#world.deviceFlows.values()]
      .findLast((flow) => !flow.approvedBy && flow.expiresAt > this.#world.now());
    if (!flow) throw new Error("No device flow is pending");
    flow.approvedBy = account;
  }

  /** A draft by id, from any account. Throws if there is none. */
  draft(draftId: string): Draft {
    const draft = this.#world.accounts.flatMap(({ drafts }) => drafts).find(({ id }) => id === draftId);
    if (!draft) throw new Error(`No draft ${draftId}`);
    return draft;
  }

  /** The draft answers 404 `Draft not found` from now on. */
  expireDraft(draftId: string): void {
    this.draft(draftId).expiresAt = 0;
  }

  /** A stranger's booth takes the slug. */
  takeSlug(slug: string): Project {
    const stranger = this.addAccount({ empty: true });
    return newProject(this.#world, stranger, { title: "Someone else's booth", slug });
  }

  /** A stranger takes the slug of the next create, after it was checked and just before it is claimed. */
  takeSlugBeforeCreate(): void {
    this.before("POST /api/projects/onboarding", ({ body }) => this.takeSlug(JSON.parse(body).slug));
  }

  /**
   * Runs `action` once, just before the next matching request is handled. To expire a token mid-way:
   * `studio.before("POST /api/onboarding/draft-frames", () => studio.expireToken(token))`.
   */
  before(match: Match, action: (request: SeenRequest) => unknown): void {
    const hold = this.network.hold(match, "before");
    hold.reached.then(action).finally(hold.release);
  }

  /** Turns off every switch and every network fault. */
  clearFaults(): void {
    for (const name of Object.keys(this.faults)) Reflect.deleteProperty(this.faults, name);
    this.network.clearFaults();
  }

  async close(): Promise<void> {
    this.#world.closing.abort();
    await this.network.close();
  }
}

export function startStudio(options: StudioOptions = {}): StudioSimulator {
  return new StudioSimulator(options);
}
