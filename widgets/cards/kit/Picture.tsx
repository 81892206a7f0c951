import { type ImgHTMLAttributes, type ReactNode, useState } from "react";
import { type Phrase, say } from "./language.ts";
import { common } from "./words.ts";

type PictureProps = ImgHTMLAttributes<HTMLImageElement> & {
  src: string | undefined;
  /** Shown if `src` is absent or does not load. */
  fallback?: string;
  alt: string;
};

/** A sentence in the place of an image. */
export function Caption({ phrase }: { phrase: Phrase }): ReactNode {
  return <span className="m-auto block p-3 text-center text-xs text-secondary">{say(phrase)}</span>;
}

/** An image, or a sentence where there is none to show. */
export function Picture({ src, fallback, ...attributes }: PictureProps): ReactNode {
  const [broken, setBroken] = useState<string[]>([]);
  const shown = [src, fallback].find((source) => source && !broken.includes(source));
  if (!shown) return <Caption phrase={common.brokenImage} />;
  return (
    <img
      {...attributes}
      src={shown}
      referrerPolicy="no-referrer"
      onError={() => setBroken([...broken, shown])}
    />
  );
}
