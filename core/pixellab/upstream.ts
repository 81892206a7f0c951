import { ArtClient } from "../../clients/pixellab/art.ts";
import { PixelLabClient } from "../../clients/pixellab/client.ts";
import { PixelLabRefusal } from "../../clients/pixellab/refusals.ts";
import { SERVICE } from "../../clients/pixellab/vocabulary.ts";
import type { Failure } from "../../common/errors.ts";
import { service } from "../app.ts";
import type { ToolContext } from "../context.ts";
import { KeyPool } from "../keys/pool.ts";
import type { Verdict } from "../keys/provider.ts";

/** The smallest paid plan's, for a key whose balance is not known yet. */
const DEFAULT_SLOTS = 8;

export const pixelLab = service(({ settings, clock }) =>
  new PixelLabClient({ mcpUrl: settings.MCP_UPSTREAM_URL, clock })
);

export const pixelLabArt = service((app) => new ArtClient(pixelLab(app)));

function classify(failure: Failure): Verdict | undefined {
  if (!(failure instanceof PixelLabRefusal)) return undefined;
  switch (failure.reason) {
    case "bad_key":
      return { kind: "rejected" };
    case "quota":
    case "forbidden":
      return { kind: "unsuited" };
    case "throttled":
      return { kind: "throttled" };
    case "slots":
      return { kind: "busy", slotLimit: failure.slotLimit };
  }
}

export const pixelLabPool = service((app) =>
  new KeyPool(app.db, app.secrets, {
    name: "pixellab",
    label: SERVICE,
    setting: { name: "PIXELLAB_API_KEYS", keys: app.settings.PIXELLAB_API_KEYS },
    defaultSlots: DEFAULT_SLOTS,
    metered: true,
    paceMs: 2000,
    probe: (secret) => pixelLab(app).balance(secret),
    classify,
  })
);

export function askHelp({ app, note }: ToolContext, question: string): Promise<string> {
  return pixelLabPool(app).call(undefined, ({ id, secret }) => {
    note({ route: "acquire", key: id });
    return pixelLab(app).help(secret, question);
  });
}
