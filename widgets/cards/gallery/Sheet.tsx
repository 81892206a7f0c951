import type { ReactNode } from "react";
import { Actions, LinkButton } from "../kit/Card.tsx";
import { say } from "../kit/language.ts";
import { Picture } from "../kit/Picture.tsx";
import { hasExpired, type Slot } from "./Slots.tsx";
import { words } from "./words.ts";

/** For a card whose policy does not let it load the images: the result's contact sheet, and a link to each. */
export function Sheet({ sheet, slots }: { sheet: string | undefined; slots: Slot[] }): ReactNode {
  const links = slots.flatMap(({ number, image }) =>
    image && !hasExpired(image) ? [{ number, url: image.url }] : []
  );
  return (
    <>
      {sheet && (
        <div className="grid place-items-center overflow-hidden rounded-2xl bg-primary-surface">
          <Picture src={sheet} alt={say(words.images)} className="appear max-h-80" />
        </div>
      )}
      {links.length > 0 && (
        <Actions>
          {links.map(({ number, url }) => (
            <LinkButton key={number} href={url} label={say(words.image, { n: number })} />
          ))}
        </Actions>
      )}
    </>
  );
}
