import { type ReactNode, useEffect, useState } from "react";
import { Picture } from "./Picture.tsx";

/** PixelLab exports no timing; this is the rate of its own player. */
const FRAMES_PER_SECOND = 8;

interface PixelsProps {
  frames: (string | undefined)[];
  alt: string;
  /** The side of the square to fill, in CSS pixels. */
  box: number;
  playing?: boolean;
}

/** Pixel art, enlarged by a whole number so that all of its pixels stay the same size. */
export function Pixels({ frames, alt, box, playing = false }: PixelsProps): ReactNode {
  const [tick, setTick] = useState(0);
  const [side, setSide] = useState(0);
  const fit = side ? box / side : 1;

  useEffect(() => {
    if (!playing || frames.length < 2) return;
    const timer = setInterval(() => setTick((tick) => tick + 1), 1000 / FRAMES_PER_SECOND);
    return () => clearInterval(timer);
  }, [playing, frames.length]);

  // Every frame stays in the page, so that the first loop does not flicker while they load.
  return (
    <span className="relative block overflow-hidden" style={{ width: box, height: box }}>
      {frames.map((src, index) => (
        <span
          key={index}
          className="absolute inset-0 flex items-center justify-center"
          style={{ visibility: index === tick % frames.length ? "visible" : "hidden" }}
        >
          <Picture
            src={src}
            alt={alt}
            className="max-w-none"
            style={{
              scale: String(Math.floor(fit) || fit),
              imageRendering: "pixelated",
              opacity: side ? 1 : 0,
            }}
            onLoad={({ currentTarget: { naturalWidth, naturalHeight } }) =>
              setSide((side) => Math.max(side, naturalWidth, naturalHeight))}
          />
        </span>
      ))}
    </span>
  );
}
