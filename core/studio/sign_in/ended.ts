/** Revokes at Studio the connections whose grant or access key has ended. They are unusable from the moment it does. */
import { liveHolder } from "../../accounts/holders.ts";
import { holdersDueForReview } from "../../accounts/sign_ins.ts";
import type { App } from "../../app.ts";
import { connectionOf } from "./connection.ts";

export async function revokeEndedConnections(app: App): Promise<void> {
  for await (const holder of holdersDueForReview(app.db)) {
    if (app.closing.aborted) return;
    if (!await liveHolder(app.db, holder)) await connectionOf(app, holder).disconnect();
  }
}
