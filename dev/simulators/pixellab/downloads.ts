/** The routes that need no token, where knowing the id is enough: downloads and the image host. */
import { Hono } from "hono";
import { downloadZip, spritesheetZip } from "./archives.ts";
import { problem } from "./faults.ts";
import type { Asset } from "./model.ts";
import { type Picture, pictureOf } from "./pictures.ts";
import { finishedAnimations, folderOf } from "./storage.ts";
import type { World } from "./world.ts";

const png = ({ png }: Picture): Response => new Response(png, { headers: { "content-type": "image/png" } });
const zip = (body: Uint8Array<ArrayBuffer>): Response =>
  new Response(body, { headers: { "content-type": "application/zip" } });

function whenReady(
  world: World,
  kind: Asset["kind"],
  id: string,
  serve: (asset: Asset) => Response,
): Response {
  const asset = world.assets.get(id);
  if (asset?.kind !== kind) return problem(404, `${kind} not found`);
  const jobs = [asset.job, ...asset.animations.flatMap(({ clips }) => clips.map(({ job }) => job))];
  const running = jobs.filter((job) => world.stateOf(job) === "processing");
  if (running.length > 0) return world.stillDrawing(running);
  if (asset.job.failure) return problem(410, asset.job.failure);
  return asset.candidates ? problem(400, "object is in review; select frames first") : serve(asset);
}

function storedPicture(world: World, path: string): Picture | undefined {
  const [, folder, id = "", file = ""] = /^(.*\/([^/]+))\/((?:rotations|animations)\/.+)\.png$/.exec(path) ??
    [];
  const asset = world.assets.get(id);
  if (!asset || folderOf(asset) !== folder || world.stateOf(asset.job) !== "completed") return;
  const [section, name = "", direction, frame = ""] = file.split("/");
  if (section === "animations") {
    const clip = finishedAnimations(world, asset).flatMap(({ clips }) => clips)
      .find((clip) => clip.storageId === name && clip.direction === direction);
    const exists = clip && /^\d+$/.test(frame) && Number(frame) < clip.frames;
    return exists ? pictureOf(asset, { clip, frame: Number(frame) }) : undefined;
  }
  if (!asset.candidates) {
    return asset.directions.includes(name) ? pictureOf(asset, { direction: name }) : undefined;
  }
  const variant = asset.candidates[Number(/^frame_(\d+)$/.exec(name)?.[1])];
  return variant === undefined ? undefined : pictureOf(asset, { variant });
}

export function downloadRoutes(world: World): Hono {
  const characterZip = (id: string, only?: string[]) =>
    whenReady(world, "character", id, (asset) => {
      const states = asset.group.states
        .filter((state) => world.statusOf(state) === "completed" && (only?.includes(state.id) ?? true));
      return zip(downloadZip(world, asset, states));
    });
  const objectFile = (asset: Asset) => {
    const isPlain = asset.directions.length === 1 && finishedAnimations(world, asset).length === 0;
    return isPlain ? png(pictureOf(asset, {})) : zip(downloadZip(world, asset, [asset]));
  };
  const sheet = (asset: Asset) => zip(spritesheetZip(world, asset));

  const app = new Hono();
  app.get("/mcp/characters/:id/download", (c) => characterZip(c.req.param("id")));
  app.get(
    "/v2/characters/:id/zip",
    (c) => characterZip(c.req.param("id"), c.req.query("states")?.split(",")),
  );
  app.get("/mcp/characters/:id/spritesheet", (c) => whenReady(world, "character", c.req.param("id"), sheet));
  app.get("/v2/characters/:id/spritesheet", (c) => whenReady(world, "character", c.req.param("id"), sheet));
  app.get("/mcp/objects/:id/spritesheet", (c) => whenReady(world, "object", c.req.param("id"), sheet));
  app.get("/mcp/objects/:id/download", (c) => whenReady(world, "object", c.req.param("id"), objectFile));
  app.get(
    "/mcp/map-objects/:id/download",
    (c) => whenReady(world, "object", c.req.param("id"), (asset) => png(pictureOf(asset, {}))),
  );
  return app;
}

export function imageHostRoutes(world: World): Hono {
  const app = new Hono();
  app.get("/file/*", (c) => {
    const isBanned = /^(Python-urllib|$)/.test(c.req.header("user-agent") ?? "");
    if (isBanned || c.req.header("authorization")) return c.text("Forbidden", 403);
    const file = world.files.get(c.req.path);
    if (file && world.stateOf(file.job) === "completed") {
      return c.body(file.bytes(), 200, {
        "content-type": c.req.path.endsWith(".ttf") ? "font/ttf" : "image/png",
      });
    }
    const picture = storedPicture(world, c.req.path);
    return picture ? png(picture) : c.text("Not Found", 404);
  });
  return app;
}
