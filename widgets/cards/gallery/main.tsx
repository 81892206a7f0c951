import { ImageSquare } from "@openai/apps-sdk-ui/components/Icon";
import type { ReactNode } from "react";
import { z } from "zod";
import { Actions, Card, Header, MessageButton } from "../kit/Card.tsx";
import { say } from "../kit/language.ts";
import { mount } from "../kit/mount.tsx";
import { Gallery } from "./Gallery.tsx";
import { ImageJobCard } from "./ImageJobCard.tsx";
import { type ImageHistory, imageHistory, imageJob } from "./schema.ts";
import { withThumbnail } from "./Slots.tsx";
import { words } from "./words.ts";

function History({ data: { images, tiles, next_cursor } }: { data: ImageHistory }): ReactNode {
  return (
    <Card>
      <Header
        icon={<ImageSquare />}
        kind="Seedream"
        title={say(images.length ? words.history : words.noHistory)}
      />
      {images.length > 0 && (
        <Gallery
          slots={images.map((image, position) => ({
            number: position + 1,
            image: withThumbnail(image, tiles),
          }))}
        />
      )}
      {next_cursor && (
        <Actions>
          <MessageButton message={say(words.olderMessage)}>{say(words.older)}</MessageButton>
        </Actions>
      )}
    </Card>
  );
}

mount(
  z.union([imageJob, imageHistory]),
  ({ data }) => data.kind === "images" ? <ImageJobCard data={data} /> : <History data={data} />,
);
