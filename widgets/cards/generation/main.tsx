import type { ReactNode } from "react";
import { z } from "zod";
import { AssetsCard } from "../assets/AssetsCard.tsx";
import { PackCard } from "../assets/PackCard.tsx";
import { assetResult, packResult } from "../assets/schema.ts";
import { kindNames } from "../assets/words.ts";
import { ImageJobCard } from "../gallery/ImageJobCard.tsx";
import { imageJob } from "../gallery/schema.ts";
import { mount } from "../kit/mount.tsx";
import { sprite } from "../sprite/schema.ts";
import { SpriteCard } from "../sprite/SpriteCard.tsx";
import { JobsCard } from "./JobsCard.tsx";
import { jobList, work } from "./schema.ts";
import { WorkCard } from "./WorkCard.tsx";

/** `check_generation` gives any kind of job, and each is shown as the tool that started it would show it. */
function AnyJob({ data }: { data: { kind: string } }): ReactNode {
  const { kind } = data;
  if (kind === "jobs") return <JobsCard data={jobList.parse(data)} />;
  if (kind === "pack") return <PackCard data={packResult.parse(data)} />;
  if (kind === "images") return <ImageJobCard data={imageJob.parse(data)} />;
  const asSprite = "route" in data ? undefined : sprite.safeParse(data).data;
  if (asSprite) return <SpriteCard data={asSprite} />;
  if ("tiles" in data || Object.hasOwn(kindNames, kind)) return <AssetsCard data={assetResult.parse(data)} />;
  return <WorkCard data={work.parse(data)} />;
}

mount(z.looseObject({ kind: z.string() }), AnyJob);
