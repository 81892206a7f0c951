import { ImageSquare } from "@openai/apps-sdk-ui/components/Icon";
import type { ReactNode } from "react";
import { z } from "zod";
import { Card, Header } from "../kit/Card.tsx";
import { say } from "../kit/language.ts";
import { mount } from "../kit/mount.tsx";
import { Gallery } from "./Gallery.tsx";
import { ImageJobCard } from "./ImageJobCard.tsx";
import { type ImageHistory, imageHistory, imageJob } from "./schema.ts";
import { words } from "./words.ts";

function History({ data: { images } }: { data: ImageHistory }): ReactNode {
  return (
    <Card>
      <Header
        icon={<ImageSquare />}
        kind="Seedream"
        title={say(images.length ? words.history : words.noHistory)}
      />
      {images.length > 0 && (
        <Gallery slots={images.map((image, position) => ({ number: position + 1, image }))} />
      )}
    </Card>
  );
}

mount(
  z.union([imageJob, imageHistory]),
  ({ data }) => data.kind === "images" ? <ImageJobCard data={data} /> : <History data={data} />,
);
