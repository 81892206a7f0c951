import type { Hono } from "hono";
import { z } from "zod";
import { body, parse, query, reader, Refusal, text, writer } from "./guards.ts";
import { samplePhoto } from "./sample-photo.ts";
import { digest, objectId, type World } from "./world.ts";

function ranged(min: number, max: number, names: string): Record<string, z.ZodOptional<z.ZodNumber>> {
  return Object.fromEntries(names.split(" ").map((name) => [name, z.number().min(min).max(max).optional()]));
}

const PREVIEWED = {
  ...ranged(0, 200, "brightness contrast saturation vignette"),
  ...ranged(-100, 100, "temperature tint exposure"),
  ...ranged(0, 100, "sepia grayscale grain invert"),
  ...ranged(0, 10, "blur"),
  ...ranged(0, 360, "hueRotate"),
};

const adjustments = z.strictObject({
  ...PREVIEWED,
  ...ranged(-100, 100, "shadows highlights whites blacks vibrance clarity dehaze texture"),
});

export function filterRoutes(app: Hono, world: World): void {
  app.get("/api/filters/preview", (c) => {
    const account = reader(world, c);
    const encoded = query(c, { adjustments: z.string() }).adjustments;
    let sent: unknown;
    try {
      sent = JSON.parse(encoded);
    } catch {
      throw new Refusal(400, "adjustments must be a JSON object");
    }
    const look = parse(adjustments, sent);
    const keys = Object.keys(parse(z.looseObject({}), sent));
    const previewed = keys.filter((key) => key in PREVIEWED);
    const name = digest(previewed.toSorted().map((key) => `${key}=${look[key]}`).join());
    return c.json({
      previewUrl: world.publish("filter-previews", () => samplePhoto(look), name),
      previewed,
      notPreviewed: keys.filter((key) => !previewed.includes(key)),
      sample: account.hasOwnSample ? "account" : "default",
    });
  });

  app.post("/api/filters", async (c) => {
    const account = writer(world, c);
    const sent = await body(world, c, {
      name: text(1, 80),
      adjustments,
      isPublic: z.boolean().default(false),
    });
    const filter = { _id: objectId(), ...sent };
    account.filters.push(filter);
    world.record(account, { kind: "filter", id: filter._id, label: filter.name });
    return c.json(filter, 201);
  });
}
