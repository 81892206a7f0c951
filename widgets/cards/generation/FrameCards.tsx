import type { ReactNode } from "react";
import { type Fact, Facts } from "../../shared/Facts.tsx";
import { Actions, Card, Header, LinkButton, Status } from "../kit/Card.tsx";
import { formatSize, say } from "../kit/language.ts";
import { common } from "../kit/words.ts";
import type { Work } from "./schema.ts";
import { Sheet, Showcase } from "./Showcase.tsx";
import { words } from "./words.ts";

export function visibilityOf({ isPublic }: Work): Fact {
  return [
    say(words.visibility),
    isPublic === undefined ? undefined : say(isPublic ? words.public : words.private),
  ];
}

function geometryOf(frame: Work): Fact[] {
  return [
    [say(words.layout), frame.layout],
    [say(words.size), formatSize(frame.canvasWidth, frame.canvasHeight)],
    [say(words.windows), frame.placeholderCount],
  ];
}

export function DrawnFrame({ frame }: { frame: Work }): ReactNode {
  const title = frame.what ?? say(words.frame);
  return (
    <Card>
      <Showcase stage={<Sheet src={frame.imageUrl} alt={title} />}>
        <Header kind={say(words.frame)} status={<Status phrase={words.notSaved} />} title={title} />
        <Facts facts={geometryOf(frame)} />
      </Showcase>
    </Card>
  );
}

export function SavedFrame({ frame }: { frame: Work }): ReactNode {
  const title = frame.name ?? say(words.frame);
  return (
    <Card href={frame.dashboardUrl}>
      <Showcase stage={frame.thumbnailUrl && <Sheet src={frame.thumbnailUrl} alt={title} />}>
        <Header
          kind={say(words.frame)}
          status={<Status color="success" phrase={words.saved} />}
          title={title}
        />
        <Facts facts={[...geometryOf(frame), visibilityOf(frame)]} />
        <Actions>
          <LinkButton primary href={frame.dashboardUrl} label={say(common.dashboard)} />
        </Actions>
      </Showcase>
    </Card>
  );
}
