/** The calls for tiles, loose images and edits. */
import { SECOND } from "../../common/clock.ts";
import {
  ART_PAGE_SIZE,
  artList,
  type ArtReply,
  artReply,
  type ArtRow,
  type DrawnTiles,
  panelLink,
  TILE_GETTERS,
} from "./art_replies.ts";
import { type ArtRequest, SYNCHRONOUS_ROUTES, type TileRoute } from "./art_requests.ts";
import type { PixelLabClient } from "./client.ts";
import type { Page } from "./vocabulary.ts";

/** Some routes draw before they answer and store nothing, so giving up early would lose paid work. */
const DRAWING_TIMEOUT = 180 * SECOND;

export class ArtClient {
  constructor(private client: PixelLabClient) {}

  /** Gives a job to follow, or from a route that answers at once, the picture. */
  draw(key: string, { route, body }: ArtRequest): Promise<ArtReply> {
    const timeoutMs = SYNCHRONOUS_ROUTES.includes(route) ? DRAWING_TIMEOUT : undefined;
    return this.client.submit(key, { path: `/${route}`, body, timeoutMs }, artReply);
  }

  /** `undefined` while PixelLab does not show them. */
  tiles(key: string, route: TileRoute, id: string): Promise<DrawnTiles | undefined> {
    const { path, reply } = TILE_GETTERS[route];
    return this.client.find(key, `${path}/${encodeURIComponent(id)}`, reply);
  }

  /** The link to a UI panel's picture, once there is one. */
  panelLink(key: string, id: string): Promise<string | undefined> {
    return this.client.find(key, `/ui-assets/${encodeURIComponent(id)}`, panelLink);
  }

  /** A page of one of `ART_LISTS`. */
  list(key: string, list: string, offset: number): Promise<Page<ArtRow>> {
    return this.client.page(key, `${list}?limit=${ART_PAGE_SIZE}&offset=${offset}`, artList);
  }
}
