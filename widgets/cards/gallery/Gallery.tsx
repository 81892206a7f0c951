import { Button } from "@openai/apps-sdk-ui/components/Button";
import { ChevronLeft, ChevronRight, EditPencil, Grid } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { Facts } from "../../shared/Facts.tsx";
import { Actions, LinkButton, MessageButton } from "../kit/Card.tsx";
import { locale, type Phrase, say } from "../kit/language.ts";
import { Picture } from "../kit/Picture.tsx";
import type { GalleryImage } from "./schema.ts";
import { words } from "./words.ts";

/** A place in the grid: an image, the reason why there is none, or neither while it is being drawn. */
export interface Slot {
  number: number;
  image?: GalleryImage;
  absence?: Phrase;
}

const altOf = ({ image, number }: Slot): string => image?.prompt ?? say(words.image, { n: number });

function aspectOf(slots: Slot[]): number {
  const sizes = new Set(slots.flatMap(({ image }) => image?.size ?? []));
  const [width = 0, height = 0] = sizes.size === 1 ? [...sizes].join().split("x").map(Number) : [];
  return width > 0 && height > 0 ? Math.min(2, Math.max(0.66, width / height)) : 1;
}

function expiryOf({ expires_at, expired }: GalleryImage): string | undefined {
  const date = new Date(expires_at ?? NaN);
  if (expired || Number.isNaN(date.getTime())) return undefined;
  return date.toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });
}

function Enlarged({ slot, image }: { slot: Slot; image: GalleryImage }): ReactNode {
  return (
    <>
      <div className="grid min-h-24 place-items-center overflow-hidden rounded-2xl bg-primary-surface">
        {image.expired
          ? <p className="text-sm text-secondary">{say(words.expired)}</p>
          : <Picture key={image.url} src={image.url} alt={altOf(slot)} className="max-h-80 appear" />}
      </div>
      {image.prompt && <p className="line-clamp-3 text-sm">{image.prompt}</p>}
      <Facts
        facts={[
          [say(words.size), image.size?.replace("x", " × ")],
          image.path ? [say(words.savedTo), image.path] : [say(words.linkUntil), expiryOf(image)],
        ]}
      />
      <Actions>
        {image.id && (!image.expired || image.path) && (
          <MessageButton primary message={say(words.editMessage, { id: image.id })}>
            <EditPencil aria-hidden="true" />
            {say(words.edit)}
          </MessageButton>
        )}
        <LinkButton href={image.expired ? undefined : image.url} label={say(words.open)} />
      </Actions>
    </>
  );
}

function Tile({ slot, onEnlarge }: { slot: Slot; onEnlarge: () => void }): ReactNode {
  const { image, absence, number } = slot;
  const caption = (phrase: Phrase): ReactNode => (
    <span className="grid size-full place-items-center p-2 text-center text-xs text-secondary">
      {say(phrase)}
    </span>
  );
  if (!image) {
    return absence
      ? <div className="size-full rounded-xl border border-dashed border-strong">{caption(absence)}</div>
      : <div className="size-full rounded-xl skeleton" />;
  }
  return (
    <button
      type="button"
      data-slot={number}
      aria-label={say(words.enlarge, { n: number })}
      className="group absolute inset-0 cursor-zoom-in overflow-hidden rounded-xl bg-primary-surface"
      onClick={onEnlarge}
    >
      {image.expired ? caption(words.expired) : (
        <Picture
          src={image.url}
          alt={altOf(slot)}
          loading="lazy"
          className="size-full object-cover transition-transform duration-300 appear group-hover:scale-103"
        />
      )}
    </button>
  );
}

function columnsFor(count: number): string {
  if (count === 1) return "max-w-80 grid-cols-1";
  if (count === 2) return "grid-cols-2";
  return count === 3 ? "grid-cols-2 xs:grid-cols-3" : "grid-cols-2 xs:grid-cols-3 sm:grid-cols-4";
}

/** A grid of images, any of which can take the grid's place. A lone image is always shown large. */
export function Gallery({ slots }: { slots: Slot[] }): ReactNode {
  const [enlarged, setEnlarged] = useState<number>();
  const lastEnlarged = useRef<number>(undefined);
  const root = useRef<HTMLDivElement>(null);
  const filled = slots.filter((slot) => slot.image);
  const position = slots.length === 1 ? 0 : filled.findIndex((slot) => slot.number === enlarged);
  const current = filled[position];

  // The control that had the focus has just gone, so hand it to its counterpart.
  useLayoutEffect(() => {
    const target = enlarged === undefined ? `[data-slot="${lastEnlarged.current}"]` : "button";
    if (enlarged === undefined || lastEnlarged.current === undefined) {
      root.current?.querySelector<HTMLElement>(target)?.focus();
    }
    lastEnlarged.current = enlarged;
  }, [enlarged]);

  const step = (by: number): void => setEnlarged(filled.at((position + by) % filled.length)?.number);
  const quiet = { color: "secondary", variant: "ghost" } as const;
  return (
    <div
      ref={root}
      className="grid grid-cols-1 gap-3"
      onKeyDown={({ key }) => key === "Escape" && setEnlarged(undefined)}
    >
      {current && slots.length > 1 && (
        <div className="-my-1 flex items-center gap-1 text-sm text-secondary tabular-nums">
          <Button
            {...quiet}
            opticallyAlign="start"
            className="me-auto"
            onClick={() => setEnlarged(undefined)}
          >
            <Grid aria-hidden="true" />
            {say(words.all)}
          </Button>
          <Button {...quiet} uniform aria-label={say(words.previous)} onClick={() => step(-1)}>
            <ChevronLeft />
          </Button>
          <span aria-live="polite">{position + 1} / {filled.length}</span>
          <Button {...quiet} uniform aria-label={say(words.next)} onClick={() => step(1)}>
            <ChevronRight />
          </Button>
        </div>
      )}
      {current?.image
        ? <Enlarged slot={current} image={current.image} />
        : (
          <ul className={`grid gap-2 ${columnsFor(slots.length)}`}>
            {slots.map((slot) => (
              <li key={slot.number} className="relative" style={{ aspectRatio: String(aspectOf(slots)) }}>
                <Tile
                  slot={slot}
                  onEnlarge={() =>
                    setEnlarged(slot.number)}
                />
              </li>
            ))}
          </ul>
        )}
    </div>
  );
}
