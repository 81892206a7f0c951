import { type CSSProperties, type ReactNode, useState } from "react";
import { Pill } from "../../shared/Choice.tsx";
import { say } from "../kit/language.ts";
import { Picture } from "../kit/Picture.tsx";
import type { Tile } from "../kit/tiles.ts";
import { words } from "./words.ts";

const MAX_HEIGHT_REM = 24;

/** The picture put together again from the bottom up, with a switch for each layer. */
export function Layers({ background, layers }: { background: Tile; layers: Tile[] }): ReactNode {
  const [hidden, setHidden] = useState<Tile["id"][]>([]);
  const { width = 1, height = 1 } = background;
  const all = [background, ...layers];
  const nameOf = (tile: Tile): string => tile === background ? say(words.background) : tile.name ?? "";
  const placeOf = ({ box = { x: 0, y: 0, width, height } }: Tile): CSSProperties => ({
    left: `${box.x / width * 100}%`,
    top: `${box.y / height * 100}%`,
    width: `${box.width / width * 100}%`,
    height: `${box.height / height * 100}%`,
  });
  const toggle = ({ id }: Tile): void =>
    setHidden(hidden.includes(id) ? hidden.filter((other) => other !== id) : [...hidden, id]);
  return (
    <>
      <div
        className="relative mx-auto w-full overflow-hidden rounded-2xl checkerboard"
        style={{ aspectRatio: `${width} / ${height}`, maxWidth: `${MAX_HEIGHT_REM * width / height}rem` }}
      >
        {all.map((tile) => (
          <div key={tile.id} hidden={hidden.includes(tile.id)} className="absolute" style={placeOf(tile)}>
            <Picture src={tile.picture} alt={nameOf(tile)} className="size-full" />
          </div>
        ))}
      </div>
      <div role="group" aria-label={say(words.shownLayers)} className="flex flex-wrap gap-1.5">
        {all.map((tile) => (
          <Pill
            key={tile.id}
            type="checkbox"
            checked={!hidden.includes(tile.id)}
            onChange={() => toggle(tile)}
          >
            {nameOf(tile)}
          </Pill>
        ))}
      </div>
    </>
  );
}
