import { type ReactNode, useState } from "react";
import { Choice } from "../../shared/Choice.tsx";
import { Facts } from "../../shared/Facts.tsx";
import { Notice } from "../../shared/Notice.tsx";
import { Actions, Card, Header, LinkButton, Setbacks, Status } from "../kit/Card.tsx";
import { say } from "../kit/language.ts";
import { common } from "../kit/words.ts";
import { editInWords, fieldName } from "./draft_fields.ts";
import type { Booth, Draft, Work } from "./schema.ts";
import { Phone, Sheet, Showcase } from "./Showcase.tsx";
import { words } from "./words.ts";

function swatchesOf({ palette }: Draft): ReactNode {
  const colors = [palette?.primaryColor, palette?.secondaryColor, palette?.backgroundColor].filter(Boolean);
  if (colors.length === 0) return undefined;
  return (
    <span className="flex gap-1.5">
      {colors.map((color, index) => (
        <span
          key={index}
          role="img"
          aria-label={color}
          title={color}
          className="size-5 rounded-full border border-strong"
          style={{ background: color }}
        />
      ))}
    </span>
  );
}

/** The draft's pictures, opened on the one that was redrawn. */
function Screens({ draft, redrawn }: { draft: Draft; redrawn: string | undefined }): ReactNode {
  const screens = [
    { value: "phone", label: say(words.phone), src: draft.welcomePortraitUrl },
    { value: "laptop", label: say(words.laptop), src: draft.welcomeLandscapeUrl },
    { value: "app-background", label: say(words.background), src: draft.appBackgroundUrl },
  ].filter(({ src }) => src);
  const [chosen, setChosen] = useState(
    redrawn ?? (draft.regenerated.join() === "landscape" ? "laptop" : "phone"),
  );
  const screen = screens.find(({ value }) => value === chosen) ?? screens[0];
  if (!screen) return null;
  const Frame = screen.value === "phone" ? Phone : Sheet;
  return (
    <div className="grid min-w-0 justify-items-center gap-3 *:justify-center">
      <div className="flex h-52 items-center sm:h-60">
        <Frame src={screen.src} alt={screen.label} />
      </div>
      {screens.length > 1 && (
        <Choice label={say(words.screen)} options={screens} value={screen.value} onChange={setChosen} />
      )}
    </div>
  );
}

export function DraftCard(
  { draft, applied, rejected, slugAvailable, liveBooth, redrawn }: Work & { draft: Draft },
): ReactNode {
  const title = draft.title ?? say(words.draft);
  const hasScreen = draft.welcomePortraitUrl ?? draft.welcomeLandscapeUrl ?? draft.appBackgroundUrl;
  const stage = hasScreen && <Screens draft={draft} redrawn={redrawn} />;
  return (
    <Card>
      <Showcase stage={stage}>
        <Header
          kind={say(words.draft)}
          status={!liveBooth && <Status phrase={words.notCreated} />}
          title={title}
        />
        <Facts
          facts={[
            [say(words.headline), draft.headline],
            [say(words.button), draft.cta],
            [say(words.colors), swatchesOf(draft)],
            [say(words.proposedLink), draft.slug && `/${draft.slug}`],
            [say(words.redrawsLeft), draft.remainingRegens],
            [say(words.redesignsLeft), draft.remainingFullGenerations],
            [say(words.applied), applied.map(fieldName).join(", ")],
            [say(words.edited), draft.edited.map(editInWords).join(", ")],
          ]}
        />
      </Showcase>
      <Setbacks
        title={words.rejected}
        items={rejected.map(({ field, reason }) => [field && fieldName(field), reason])}
      />
      {slugAvailable === false && <Notice tone="caution">{say(words.linkTaken)}</Notice>}
      {liveBooth && (
        <>
          <Notice tone="caution">{say(words.alreadyLive)}</Notice>
          <Actions>
            <LinkButton href={liveBooth.dashboardUrl} label={say(common.dashboard)} />
          </Actions>
        </>
      )}
    </Card>
  );
}

export function BoothCard({ booth, dashboardUrl }: Work & { booth: Booth }): ReactNode {
  const title = booth.title ?? say(words.booth);
  return (
    <Card href={booth.boothUrl}>
      <Showcase stage={booth.imageUrl && <Sheet src={booth.imageUrl} alt={title} />}>
        <Header
          kind={say(words.booth)}
          status={<Status color="success" phrase={common.created} />}
          title={title}
        />
        <Facts
          facts={[
            [say(words.link), booth.boothUrl?.replace("https://", "")],
            [say(words.ownFrames), booth.ownFrameCount],
            [say(words.otherFrames), booth.catalogFrameCount],
            [say(words.filters), booth.filterCount],
            [say(words.effect), booth.aiEffect],
          ]}
        />
        <Actions>
          <LinkButton primary href={booth.boothUrl} label={say(words.openBooth)} />
          <LinkButton href={booth.dashboardUrl ?? dashboardUrl} label={say(common.dashboard)} />
        </Actions>
      </Showcase>
      <Setbacks
        title={words.notAttached}
        items={booth.notAttached.map(({ item, reason }) => [item, reason])}
      />
    </Card>
  );
}
