import { Button } from "@openai/apps-sdk-ui/components/Button";
import { ArrowUp, PauseSm, PlaySm } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useState } from "react";
import { Choice } from "../../shared/Choice.tsx";
import { say, sayTerm } from "../kit/language.ts";
import { Pixels } from "../kit/Pixels.tsx";
import type { Run, Sprite } from "./schema.ts";
import { compass, words } from "./words.ts";

const MAX_FRAMES = 120;
const STILL = "still";
/** Degrees clockwise from north, in the order of `compass`. */
const BEARINGS = [315, 0, 45, 270, 90, 225, 180, 135];

export const STAGE = "relative grid h-64 place-items-center overflow-hidden rounded-2xl checkerboard";

function framesOf({ url_template, urls, frame_count = 0 }: Run): string[] {
  if (!url_template) return urls.slice(0, MAX_FRAMES);
  const length = Math.min(frame_count, MAX_FRAMES);
  return Array.from({ length }, (_, index) => url_template.replace("{i}", String(index)));
}

interface CompassProps {
  available: string[];
  value: string;
  onChange: (direction: string) => void;
}

function Compass({ available, value, onChange }: CompassProps): ReactNode {
  return (
    <div role="radiogroup" aria-label={say(words.direction)} className="grid shrink-0 grid-cols-3 gap-1">
      {Object.entries(compass).map(([direction, name], index) => (
        <label
          key={direction}
          title={say(name)}
          className="relative grid size-9 cursor-pointer place-items-center rounded-lg bg-primary-soft-alpha text-lg transition-colors nth-5:col-start-3 has-checked:bg-primary-solid has-checked:text-inverse has-disabled:cursor-default has-disabled:opacity-25"
        >
          <input
            type="radio"
            name="direction"
            className="sr-only"
            aria-label={say(name)}
            disabled={!available.includes(direction)}
            checked={direction === value}
            onChange={() => onChange(direction)}
          />
          <ArrowUp aria-hidden="true" style={{ rotate: `${BEARINGS[index]}deg` }} />
        </label>
      ))}
    </div>
  );
}

interface ViewerProps {
  sprite: Sprite;
  title: string;
  /** Of the animation to open on. Without one, or until it has frames, the sprite stands still. */
  group: string | undefined;
}

export function Viewer({ sprite, title, group }: ViewerProps): ReactNode {
  const animations = sprite.animations.filter(({ directions }) =>
    directions.some((run) => framesOf(run).length)
  );
  const [chosen, setChosen] = useState<string>();
  const [facing, setFacing] = useState("south");
  const [playing, setPlaying] = useState(() => !matchMedia("(prefers-reduced-motion: reduce)").matches);

  const animation = animations.find(({ group_id }) => group_id === (chosen ?? group));
  const choice = animation?.group_id ?? STILL;
  const views = animation?.directions.map((run) => ({ direction: run.direction, frames: framesOf(run) })) ??
    sprite.rotations.map(({ direction, url }) => ({ direction, frames: [url] }));
  const view = views.find(({ direction }) => direction === facing) ?? views[0];
  if (!view) return null;

  const directional = Object.hasOwn(compass, view.direction);
  const alt = [title, animation?.name, directional && sayTerm(compass, view.direction)].filter(Boolean).join(
    ", ",
  );
  const options = animations.map(({ name, group_id = name }) => ({ value: group_id, label: name }));
  if (sprite.rotations.length > 0) options.unshift({ value: STILL, label: say(words.still) });
  return (
    <div className="flex flex-col gap-4 min-[480px]:flex-row">
      <div className={`${STAGE} min-[480px]:flex-1`}>
        <Pixels key={choice} frames={view.frames} alt={alt} box={256} playing={playing} />
        {animation && (
          <div className="absolute end-2 bottom-2">
            <Button
              uniform
              color="primary"
              aria-label={say(playing ? words.pause : words.play)}
              onClick={() => setPlaying(!playing)}
            >
              {playing ? <PauseSm /> : <PlaySm />}
            </Button>
          </div>
        )}
      </div>
      <div className="flex items-start gap-4 empty:hidden min-[480px]:max-w-2/5 min-[480px]:flex-col">
        {directional && (
          <Compass
            available={views.map(({ direction }) => direction)}
            value={view.direction}
            onChange={setFacing}
          />
        )}
        {animations.length > 0 && (
          <Choice label={say(words.animation)} options={options} value={choice} onChange={setChosen} />
        )}
      </div>
    </div>
  );
}
