/** REST v2: the balance, and typed views of the assets that MCP made. */
import { type Context, Hono } from "hono";
import { z } from "zod";
import { problem } from "./downloads.ts";
import { Refusal } from "./faults.ts";
import { type Asset, DIRECTIONS } from "./model.ts";
import { candidatesOf, candidateUrl, finishedAnimations, frameUrls, rotationUrl } from "./storage.ts";
import { selectFrames } from "./tools/manage.ts";
import { bearerOf, type Visit, type World } from "./world.ts";

type Env = { Variables: { visit: Visit } };

const Page = z.object({
  limit: z.coerce.number().int().min(1).max(100).default(50),
  offset: z.coerce.number().int().min(0).default(0),
});
const Selection = z.strictObject({ indices: z.array(z.int()), common_tag: z.string().nullish() });

function invalid(where: string, { issues }: z.ZodError): Response {
  return problem(
    422,
    issues.map(({ path, message, code }) => ({ loc: [where, ...path], msg: message, type: code })),
  );
}

function summary(world: World, asset: Asset): object {
  const status = world.statusOf(asset);
  const isCharacter = asset.kind === "character";
  const clips = finishedAnimations(world, asset).flatMap((animation) => animation.clips);
  return {
    id: asset.id,
    name: asset.name,
    state_name: asset.stateName,
    prompt: asset.description,
    size: { width: asset.width, height: asset.height },
    directions: asset.directions.length,
    created_at: new Date(asset.job.startsAt).toISOString(),
    view: asset.view,
    status: isCharacter && status === "processing" ? "pending" : status,
    tags: asset.tags,
    group_id: asset.group.id,
    ...(isCharacter ? { template_id: asset.body, animation_count: clips.length } : {}),
  };
}

function rotationUrls(world: World, asset: Asset, keys: string[]): object | null {
  if (world.statusOf(asset) !== "completed") return null;
  const urlOf = (key: string) => asset.directions.includes(key) ? rotationUrl(world, asset, key) : null;
  return Object.fromEntries(keys.map((key) => [key, urlOf(key)]));
}

function characterDetail(world: World, asset: Asset): object {
  const animations = finishedAnimations(world, asset).map(({ type, name, groupId, clips }) => ({
    animation_type: type,
    display_name: name === type ? null : name,
    animation_group_id: groupId,
    directions: clips.map((clip) => ({
      direction: clip.direction,
      frame_count: clip.frames,
      frames: frameUrls(world, asset, clip),
    })),
  }));
  return { ...summary(world, asset), rotation_urls: rotationUrls(world, asset, DIRECTIONS), animations };
}

function objectDetail(world: World, asset: Asset): object {
  const status = world.statusOf(asset);
  const progress = status === "processing" ? world.progressOf(asset.job) : undefined;
  const candidateUrls = () => candidatesOf(asset).map(({ index }) => candidateUrl(world, asset, index));
  return {
    ...summary(world, asset),
    progress_percent: progress?.percent ?? null,
    eta_seconds: progress?.eta ?? null,
    rotation_urls: rotationUrls(world, asset, DIRECTIONS),
    storage_urls: rotationUrls(world, asset, asset.directions),
    frame_urls: status === "review" ? candidateUrls() : null,
    animations: finishedAnimations(world, asset).map(({ name, action, groupId, clips }) => ({
      animation_group_id: groupId,
      display_name: name === action ? null : name,
      description: action,
      frame_count: clips[0]?.frames,
      directions: clips.map((clip) => ({
        direction: clip.direction,
        storage_urls: { frames: frameUrls(world, asset, clip) },
        created_at: new Date(clip.job.startsAt).toISOString(),
      })),
    })),
  };
}

/** Unlike MCP, REST tells another account's asset from a missing one. */
function withAsset(c: Context<Env>, kind: Asset["kind"], serve: (asset: Asset) => Response): Response {
  const { world, account, call } = c.get("visit");
  const asset = world.assets.get(c.req.param("id") ?? "");
  if (asset?.kind !== kind) return problem(404, `${kind} not found`);
  if (asset.account === account) return serve(asset);
  world.wrongKeyCalls.push(call);
  return problem(403, `You do not have access to this ${kind}`);
}

export function restRoutes(world: World): Hono<Env> {
  const app = new Hono<Env>();
  app.use(async (c, next) => {
    const key = bearerOf(c.req.header("authorization"));
    if (c.req.path === "/v2/balance") world.countProbe(key);
    if (key === undefined) return problem(401, "Not authenticated");
    const account = world.authenticate(key);
    if (!account) return problem(401, "Invalid API token");
    c.set("visit", { world, account, call: { key, tool: `${c.req.method} ${c.req.path}`, args: {} } });
    await next();
  });

  app.get("/balance", (c) => {
    const { usd, status, plan, generations, total } = c.get("visit").account;
    const subscription = { type: "generations", status, plan, generations, total };
    return c.json({ credits: { type: "usd", usd }, subscription });
  });

  for (const [kind, detail] of [["character", characterDetail], ["object", objectDetail]] as const) {
    app.get(`/${kind}s/:id`, (c) => withAsset(c, kind, (asset) => Response.json(detail(world, asset))));
    app.get(`/${kind}s`, (c) => {
      const { data, error } = Page.safeParse(c.req.query());
      if (error) return invalid("query", error);
      const all = world.assetsOf(c.get("visit").account, kind);
      const page = all.slice(data.offset, data.offset + data.limit).map((asset) => summary(world, asset));
      return Response.json({ [`${kind}s`]: page, total: all.length });
    });
  }

  app.post("/objects/:id/select-frames", async (c) => {
    const { data, error } = Selection.safeParse(await c.req.json().catch(() => undefined));
    if (error) return invalid("body", error);
    return withAsset(c, "object", ({ id }) => {
      try {
        return Response.json({
          created_object_ids: selectFrames(c.get("visit"), { ...data, object_id: id }),
        });
      } catch (error) {
        if (error instanceof Refusal) return problem(400, error.message.replace("error: ", ""));
        throw error;
      }
    });
  });
  return app;
}
