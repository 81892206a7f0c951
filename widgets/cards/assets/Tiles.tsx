import type { ReactNode } from "react";
import { type Setback, Setbacks } from "../kit/Card.tsx";
import { Caption, Picture } from "../kit/Picture.tsx";
import { Pixels } from "../kit/Pixels.tsx";
import type { Tile } from "../kit/tiles.ts";
import { common } from "../kit/words.ts";
import { Layers } from "./Layers.tsx";

const LARGE_BOX = 256;
const BOX = 128;
const SMALL_BOX = 64;
/** More than this many are drawn small, so that the grid stays in view. */
const MAX_FULL_SIZE = 4;

export const isMade = ({ status }: Tile): boolean => status === "completed" || status === "review";
export const isMissing = ({ status }: Tile): boolean => status === "failed" || status === "unknown";

function Face({ tile, box }: { tile: Tile; box: number }): ReactNode {
  const { status, picture, pixelated, name = "" } = tile;
  if (isMissing(tile)) {
    return (
      <div className="grid size-full rounded-xl border border-dashed border-strong *:p-1">
        <Caption phrase={status === "failed" ? common.notMade : common.maybeMade} />
      </div>
    );
  }
  if (status === "queued") return <div className="size-full rounded-xl bg-primary-surface" />;
  if (!isMade(tile)) return <div className="size-full rounded-xl skeleton" />;
  return (
    <div className="appear grid size-full place-items-center overflow-hidden rounded-xl checkerboard">
      {pixelated
        ? <Pixels frames={[picture]} alt={name} box={box} />
        : <Picture src={picture} alt={name} className="size-full min-h-0 object-contain" />}
    </div>
  );
}

/** A grid that scrolls within the card, so that what follows it stays within reach. */
export function ScrollingGrid({ box, children }: { box: number; children: ReactNode }): ReactNode {
  return (
    <ul
      tabIndex={0}
      className="relative grid max-h-96 gap-2 overflow-y-auto"
      style={{ gridTemplateColumns: `repeat(auto-fill, minmax(${box + (box < BOX ? 16 : 4)}px, 1fr))` }}
    >
      {children}
    </ul>
  );
}

export const boxFor = (count: number): number => count > MAX_FULL_SIZE ? SMALL_BOX : BOX;

export function TileGrid({ tiles }: { tiles: Tile[] }): ReactNode {
  const box = boxFor(tiles.length);
  return (
    <ScrollingGrid box={box}>
      {tiles.map((tile, index) => (
        <li key={index} data-status={tile.status} className="min-w-0">
          <div style={{ height: box + 16 }}>
            <Face tile={tile} box={box} />
          </div>
          <p title={tile.name} className="mt-1 truncate text-center text-xs text-secondary">{tile.name}</p>
        </li>
      ))}
    </ScrollingGrid>
  );
}

function arranged(tiles: Tile[]): ReactNode {
  const [first, ...others] = tiles;
  if (!first) return null;
  if (others.length === 0) {
    return (
      <div className="h-72">
        <Face tile={first} box={LARGE_BOX} />
      </div>
    );
  }
  const isStack = first.kind === "layer" && !first.box && others.every(({ box }) => box);
  return isStack ? <Layers background={first} layers={others} /> : <TileGrid tiles={tiles} />;
}

/** One asset large, layers in their places, and anything else as a grid; then why any is missing. */
export function Tiles({ tiles }: { tiles: Tile[] }): ReactNode {
  return (
    <>
      {arranged(tiles)}
      <Setbacks items={tiles.filter(isMissing).map(({ name, error }): Setback => [name, error])} />
    </>
  );
}
