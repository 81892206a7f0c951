import { Button } from "@openai/apps-sdk-ui/components/Button";
import { ChevronLeft, ChevronRight, Grid } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { say } from "../kit/language.ts";
import { Enlarged, type Slot, SlotNumber, Tile } from "./Slots.tsx";
import { words } from "./words.ts";

function aspectOf(slots: Slot[]): number {
  const sizes = new Set(slots.flatMap(({ image }) => image?.size ?? []));
  const [width = 0, height = 0] = sizes.size === 1 ? [...sizes].join().split("x").map(Number) : [];
  return width > 0 && height > 0 ? Math.min(2, Math.max(0.66, width / height)) : 1;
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
          <span aria-live="polite">{current.number} / {slots.length}</span>
          <Button {...quiet} uniform aria-label={say(words.next)} onClick={() => step(1)}>
            <ChevronRight />
          </Button>
        </div>
      )}
      {current?.image
        ? <Enlarged number={current.number} image={current.image} />
        : (
          <ul className={`grid gap-2 ${columnsFor(slots.length)}`}>
            {slots.map((slot) => (
              <li key={slot.number} className="relative" style={{ aspectRatio: String(aspectOf(slots)) }}>
                <Tile
                  {...slot}
                  onEnlarge={() =>
                    setEnlarged(slot.number)}
                />
                {slots.length > 1 && <SlotNumber {...slot} />}
              </li>
            ))}
          </ul>
        )}
    </div>
  );
}
