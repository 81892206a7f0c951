import { DAY, isoTime } from "../../common/clock.ts";
import type { App } from "../app.ts";
import { signedLink } from "../links.ts";
import { type Order, order } from "./order.ts";

const PURPOSE = "export";
const LINK_LIFE = DAY;

/** The order is sealed because an asset's id alone opens PixelLab's own download, which never expires. */
export async function linkTo(
  app: App,
  origin: string,
  wanted: Order,
): Promise<{ download_url: string; expires_at: string }> {
  const sealed = await app.secrets.tokens(PURPOSE).seal(JSON.stringify(wanted));
  const expiresAt = app.clock.now() + LINK_LIFE;
  return {
    download_url: signedLink(app, origin, ["exports", sealed, `${wanted.name}.zip`], expiresAt),
    expires_at: isoTime(expiresAt),
  };
}

export async function orderIn(app: App, sealed: string): Promise<Order> {
  return order.parse(JSON.parse(await app.secrets.tokens(PURPOSE).open(sealed)));
}
