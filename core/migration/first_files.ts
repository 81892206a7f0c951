/** Format 1 named none of a sprite's files, so they are fetched once: with its key, or else from its ZIP. */
import {
  type ArchiveState,
  MAX_ARCHIVE_BYTES,
  readArchive,
  readFrame,
} from "../../clients/pixellab/archive.ts";
import type { SpriteId } from "../../clients/pixellab/client.ts";
import type { FetchedSprite } from "../../clients/pixellab/sprites.ts";
import { ONLY_DIRECTION } from "../../clients/pixellab/vocabulary.ts";
import { badArchive } from "../../clients/pixellab/zip.ts";
import { Failure } from "../../common/errors.ts";
import { readImageHeader } from "../../common/image_header.ts";
import type { App } from "../app.ts";
import { stageState } from "../library/archives.ts";
import type { Asset } from "../library/asset.ts";
import { changeAsset } from "../library/records.ts";
import { markMissing, takeFetched } from "../pixellab/fetched_sprite.ts";
import { detailsOf, isSprite, setDetails } from "../pixellab/sprite.ts";
import { pixelLab, pixelLabPool } from "../pixellab/upstream.ts";

const KEY_PROBLEMS = ["no_provider_key", "secret_changed"];

type Edit = (sprite: Asset) => void;

/** What a job of ours has added by now stays, since PixelLab's list of animations can lag. */
function fromFetched(fetched: FetchedSprite | undefined, now: number): Edit {
  return (sprite) => {
    if (!fetched) return markMissing(sprite, now);
    const [added, { animations }] = [sprite.files.filter(({ frames }) => frames), detailsOf(sprite)];
    const { revision } = sprite;
    takeFetched(sprite, fetched, now);
    const listed = detailsOf(sprite).animations;
    const unlisted = animations.filter(({ group }) => !listed.some((one) => one.group === group));
    setDetails(sprite, { animations: [...listed, ...unlisted] });
    sprite.files.push(...added.filter(({ path }) => !sprite.files.some((file) => file.path === path)));
    sprite.revision = revision;
  };
}

/** PixelLab's download needs no key. It is a bare PNG for a flat object, and holds every state of a character. */
async function downloadState(app: App, sprite: SpriteId): Promise<ArchiveState> {
  const client = pixelLab(app);
  const url = client.downloadLinks(sprite).archive;
  const bytes = await client.download(url, MAX_ARCHIVE_BYTES).catch((error: unknown) => {
    const mayBeMapObject = sprite.kind === "object" && error instanceof Failure && error.status === 404;
    if (!mayBeMapObject) throw error;
    return client.download(url.replace("/objects/", "/map-objects/"), MAX_ARCHIVE_BYTES);
  });
  if (await readImageHeader(bytes)) {
    return {
      kind: sprite.kind,
      rotations: new Map([[ONLY_DIRECTION, await readFrame(bytes)]]),
      animations: [],
    };
  }
  const { states } = await readArchive(bytes);
  const state = states.find(({ id }) => id ? id.toLowerCase() === sprite.id : states.length === 1);
  if (!state) throw badArchive("it holds only other states");
  return state;
}

async function fromArchive(app: App, asset: Asset, sprite: SpriteId): Promise<Edit> {
  const { details, ...contents } = await stageState(app, asset.id, await downloadState(app, sprite));
  return (stored) => {
    Object.assign(stored, contents, { status: "completed" });
    setDetails(stored, { ...details, refreshedAt: app.clock.now() });
  };
}

export async function fetchFirstFiles(app: App, asset: Asset): Promise<Asset | undefined> {
  if (!isSprite(asset) || !asset.upstream?.id) return asset;
  const sprite = { kind: asset.kind, id: asset.upstream.id };
  const edit = await pixelLabPool(app).call(
    asset.upstream.keyId,
    ({ secret }) => pixelLab(app).sprite(secret, sprite),
  )
    .then((fetched) => fromFetched(fetched, app.clock.now()), (error: unknown) => {
      if (!(error instanceof Failure && KEY_PROBLEMS.includes(error.code))) throw error;
      return fromArchive(app, asset, sprite);
    });
  return await changeAsset(app.db, asset.id, (stored) => {
    if (!detailsOf(stored).unfetched) return;
    edit(stored);
    setDetails(stored, { unfetched: undefined });
  });
}
