import { type ReactNode, useEffect, useState } from "react";
import { Notice } from "../../shared/Notice.tsx";
import { Card, Header } from "../kit/Card.tsx";
import { callTool } from "../kit/host.ts";
import { say } from "../kit/language.ts";
import { Spinner } from "../kit/Progress.tsx";
import type { Tile } from "../kit/tiles.ts";
import { common } from "../kit/words.ts";
import { assetResult } from "./schema.ts";
import { Tiles } from "./Tiles.tsx";

/** As many as `view_asset` takes. */
const MAX_IDS = 20;

/** One id that is gone fails the whole call, so a list that fails is asked for in halves. */
async function look(ids: string[]): Promise<Tile[]> {
  if (ids.length === 0) return [];
  if (ids.length <= MAX_IDS) {
    const outcome = await callTool("view_asset", { ids });
    if (outcome.ok) return assetResult.safeParse(outcome.data).data?.tiles ?? [];
    if (ids.length === 1 || outcome.code !== "resource_not_found") return [];
  }
  const half = Math.ceil(ids.length / 2);
  return [...await look(ids.slice(0, half)), ...await look(ids.slice(half))];
}

/** What a job made, once the server has forgotten the job. Assets outlast it. */
export function FromLibrary(
  { ids, kind, title }: { ids: string[]; kind?: string; title: string },
): ReactNode {
  const [tiles, setTiles] = useState<Tile[]>();
  useEffect(() => {
    look(ids).then(setTiles);
  }, []);
  return (
    <Card>
      <Header kind={kind} title={title} />
      {tiles ? <Tiles tiles={tiles} /> : <Spinner>{say(common.waiting)}</Spinner>}
      {tiles?.length === 0 && <Notice title={say(common.untracked)}>{say(common.untrackedHint)}</Notice>}
    </Card>
  );
}
