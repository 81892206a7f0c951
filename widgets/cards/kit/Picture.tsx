import { type ImgHTMLAttributes, type ReactNode, useState } from "react";
import { say } from "./language.ts";
import { common } from "./words.ts";

type PictureProps = ImgHTMLAttributes<HTMLImageElement> & { src: string | undefined; alt: string };

/** An image, or a sentence where there is none to show. */
export function Picture({ src, ...attributes }: PictureProps): ReactNode {
  const [broken, setBroken] = useState<string>();
  if (!src || broken === src) {
    return (
      <span className="m-auto block p-3 text-center text-xs text-secondary">{say(common.brokenImage)}</span>
    );
  }
  return <img {...attributes} src={src} referrerPolicy="no-referrer" onError={() => setBroken(src)} />;
}
