import { EditPencil } from "@openai/apps-sdk-ui/components/Icon";
import type { ReactNode } from "react";
import { Facts } from "../../shared/Facts.tsx";
import { Actions, LinkButton, MessageButton } from "../kit/Card.tsx";
import { locale, type Phrase, say } from "../kit/language.ts";
import { Caption, Picture } from "../kit/Picture.tsx";
import type { Tile as AssetTile } from "../kit/tiles.ts";
import type { GalleryImage } from "./schema.ts";
import { words } from "./words.ts";

/** A place in the grid: an image, the reason why there is none, or neither while it is being drawn. */
export interface Slot {
  number: number;
  image?: GalleryImage;
  absence?: Phrase;
}

interface ImageProps {
  number: number;
  image: GalleryImage;
}

/** The thumbnail is of the server's own copy, which outlasts the link. */
export function withThumbnail(image: GalleryImage, tiles: AssetTile[]): GalleryImage {
  const picture = tiles.find(({ id }) => id === image.id)?.picture;
  return { ...image, thumbnail: picture === image.url ? undefined : picture };
}

/** A conversation may be reopened long after the result said that the link worked. */
function hasExpired({ expired, expires_at = "" }: GalleryImage): boolean {
  return expired || Date.parse(expires_at) <= Date.now();
}

function expiryOf({ expires_at = "" }: GalleryImage): string | undefined {
  const date = new Date(expires_at);
  return date.getTime() > Date.now()
    ? date.toLocaleString(locale(), { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" })
    : undefined;
}

function Artwork({ number, image, className }: ImageProps & { className: string }): ReactNode {
  const expired = hasExpired(image);
  if (expired && !image.thumbnail) return <Caption phrase={words.expired} />;
  const src = expired ? undefined : image.url;
  const alt = image.prompt ?? say(words.image, { n: number });
  return (
    <Picture
      key={number}
      src={src}
      fallback={image.thumbnail}
      alt={alt}
      loading="lazy"
      className={`appear ${className}`}
    />
  );
}

export function Enlarged(props: ImageProps): ReactNode {
  const { image } = props;
  const expired = hasExpired(image);
  return (
    <div className="grid grid-cols-1 gap-3">
      <div className="grid min-h-24 place-items-center overflow-hidden rounded-2xl bg-primary-surface">
        <Artwork {...props} className="max-h-144 w-full object-contain" />
      </div>
      <div className="grid grid-cols-1 gap-3">
        {image.prompt && <p className="line-clamp-3 text-sm">{image.prompt}</p>}
        <Facts
          facts={[
            [say(words.size), image.size?.replace("x", " × ")],
            image.path ? [say(words.savedTo), image.path] : [say(words.linkUntil), expiryOf(image)],
          ]}
        />
        <Actions>
          {image.id && (!expired || image.path || image.thumbnail) && (
            <MessageButton primary message={say(words.editMessage, { id: image.id })}>
              <EditPencil aria-hidden="true" />
              {say(words.edit)}
            </MessageButton>
          )}
          <LinkButton href={expired ? undefined : image.url} label={say(words.open)} />
        </Actions>
      </div>
    </div>
  );
}

type TileProps = Slot & { onEnlarge: () => void };

/** Notices and the conversation name images by their numbers. */
export function SlotNumber({ number }: Slot): ReactNode {
  return (
    <span
      aria-hidden="true"
      className="pointer-events-none absolute start-1.5 top-1.5 min-w-5 rounded-full bg-surface px-1 text-center text-xs leading-5 tabular-nums"
    >
      {number}
    </span>
  );
}

export function Tile({ number, image, absence, onEnlarge }: TileProps): ReactNode {
  if (!image) {
    return absence
      ? (
        <div className="grid size-full rounded-xl border border-dashed border-strong">
          <Caption phrase={absence} />
        </div>
      )
      : <div className="size-full rounded-xl skeleton" />;
  }
  return (
    <button
      type="button"
      data-slot={number}
      className="group absolute inset-0 cursor-zoom-in overflow-hidden rounded-xl bg-primary-surface"
      onClick={onEnlarge}
    >
      <span className="sr-only">{say(words.enlarge, { n: number })}</span>
      <Artwork
        number={number}
        image={image}
        className="size-full object-cover transition-transform duration-300 group-hover:scale-103"
      />
    </button>
  );
}
