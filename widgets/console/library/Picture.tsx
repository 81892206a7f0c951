import { ImageSquare } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useEffect, useState } from "react";
import { messageOf, read } from "../api/client.ts";
import { type Picture as Shown, picture } from "../api/schema.ts";

interface PictureProps {
  id: string;
  size: "thumbnail" | "preview";
  /** Loads it again when this changes. */
  version?: string;
  /** Empty where a label beside it says the same. */
  alt?: string;
  className: string;
}

export function Picture({ id, size, version, alt = "", className }: PictureProps): ReactNode {
  const [shown, setShown] = useState<Shown>();
  useEffect(() => {
    let wanted = true;
    read(`/assets/${encodeURIComponent(id)}/${size}`, picture)
      .catch((error) => ({ note: messageOf(error) }))
      .then((loaded) => wanted && setShown(loaded));
    return () => {
      wanted = false;
    };
  }, [id, size, version]);
  return (
    <span
      className={`@container relative block shrink-0 overflow-hidden bg-primary-surface ${
        shown ? "" : "animate-pulse"
      } ${className}`}
      title={shown?.note}
    >
      {shown?.image && (
        <img
          src={shown.image}
          alt={alt}
          className={`absolute size-full object-contain ${
            shown.isPixelArt ? "[image-rendering:pixelated]" : ""
          }`}
        />
      )}
      {shown && !shown.image && (
        <span className="absolute flex size-full flex-col items-center justify-center gap-1 p-2 text-center text-xs text-secondary">
          <ImageSquare aria-hidden="true" className="size-5" />
          <span className="@max-[7rem]:sr-only">{shown.note ?? "No picture"}</span>
        </span>
      )}
    </span>
  );
}
