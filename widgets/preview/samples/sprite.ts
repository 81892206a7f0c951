import { type Data, following, jobId, type Sample, samplesOf } from "./sample.ts";

const DIRECTIONS = ["south", "south-east", "east", "north-east", "north", "north-west", "west", "south-west"];

export function spriteSamples(art: string): Sample[] {
  const sample = samplesOf("sprite", "get_character");
  const order = (name: string, data: Data, more?: Partial<Sample>): Sample =>
    sample(name, { kind: "character", next: "get_character", ...data }, {
      tool: "create_character",
      ...more,
    });
  const asset = {
    kind: "character",
    id: jobId,
    name: "Slime king",
    description: "a slime with a crown",
    width: 32,
    height: 32,
    view: "low top-down",
  };
  const runs = DIRECTIONS.map((direction, turn) => ({
    direction,
    frame_count: 8,
    url_template: `${art}/slime/140/${turn}/{i}`,
  }));
  const rotations = DIRECTIONS.map((direction, turn) => ({ direction, url: `${art}/slime/140/${turn}/0` }));
  const spin = {
    name: "spin",
    group_id: "2",
    directions: [{ direction: "south", frame_count: 8, url_template: `${art}/slime/140/{i}/0` }],
  };
  const finished = {
    ...asset,
    status: "completed",
    done: true,
    rotations,
    animations: [{ name: "hop", group_id: "1", directions: runs }, spin],
  };
  const object = { ...asset, kind: "object", name: "Crowned slime", done: true };
  const candidates = [140, 200, 280, 10].map((hue, index) => ({ index, url: `${art}/slime/${hue}/0/0` }));
  return [
    order("estimate", {
      status: "dry_run",
      estimated_cost: { min: 2, max: 8 },
      directions: ["south", "east", "north", "west"],
    }),
    order("queued", { status: "queued", jobId, name: asset.name }, following),
    sample("drawing", { ...asset, status: "processing", done: false, progress: 45 }, following),
    sample("animating", {
      ...finished,
      done: false,
      animations: [{ name: "hop", group_id: "1", directions: runs.slice(0, 3) }],
      pending: [{ animation: "hop", direction: "north" }],
      failed: [{ animation: "hop", direction: "west", reason: "Generation timed out." }],
    }, following),
    sample("finished", { ...finished, download_url: "https://api.pixellab.ai/mcp/characters/download" }),
    sample("object", {
      ...object,
      status: "completed",
      rotations: [{ direction: "unknown", url: `${art}/slime/280/0/0` }],
    }, { tool: "get_object" }),
    sample("review", { ...object, status: "review", candidates }, {
      tool: "get_object",
      replies: [{ id: jobId, created_ids: [jobId] }],
    }),
    sample("review of 64, two kept", {
      ...object,
      status: "review",
      candidates: Array.from(
        { length: 62 },
        (_, n) => ({ index: n + 2, url: `${art}/slime/${n % 6 * 60}/0/0` }),
      ),
    }, {
      tool: "get_object",
      meta: {
        kept: candidates.slice(0, 2).map(({ index, url }) => ({
          name: `${index}`,
          status: "completed",
          picture: url,
          pixelated: true,
        })),
      },
    }),
    order("outcome unknown", { status: "unknown", jobId }),
    sample("failed", { ...asset, status: "failed", done: true, error: "The description was refused." }),
  ];
}
