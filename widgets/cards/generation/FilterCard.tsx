import type { ReactNode } from "react";
import { type Fact, Facts } from "../../shared/Facts.tsx";
import { Notice } from "../../shared/Notice.tsx";
import { Actions, Card, Header, LinkButton, Status } from "../kit/Card.tsx";
import { formatNumber, say, sayTerm } from "../kit/language.ts";
import { common } from "../kit/words.ts";
import { visibilityOf } from "./FrameCards.tsx";
import type { Work } from "./schema.ts";
import { Sheet, Showcase } from "./Showcase.tsx";
import { adjustmentNames, words } from "./words.ts";

const NEUTRAL_AT_100 = ["brightness", "contrast", "saturation"];

/** The four adjustments furthest from neutral, each as its distance from neutral. */
function strongest(adjustments: Work["adjustments"] = {}): Fact[] {
  return Object.entries(adjustments)
    .flatMap(([key, value]) =>
      value === undefined ? [] : { key, by: value - (NEUTRAL_AT_100.includes(key) ? 100 : 0) }
    )
    .filter(({ by }) => by !== 0)
    .sort((a, b) => Math.abs(b.by) - Math.abs(a.by))
    .slice(0, 4)
    .map(({ key, by }) => [sayTerm(adjustmentNames, key), formatNumber(by, { signDisplay: "always" })]);
}

export function FilterCard({ filter }: { filter: Work }): ReactNode {
  const created = filter.kind === "filter";
  const href = created ? filter.dashboardUrl : undefined;
  const title = filter.name ?? say(created ? words.filter : words.filterPreview);
  const adjustments = strongest(filter.adjustments);
  return (
    <Card href={href}>
      <Showcase stage={filter.previewUrl && <Sheet src={filter.previewUrl} alt={say(words.filterPreview)} />}>
        <Header
          kind={say(words.filter)}
          status={created
            ? <Status color="success" phrase={common.created} />
            : <Status phrase={words.notCreated} />}
          title={title}
          detail={filter.adjustments && adjustments.length === 0 ? say(words.neutral) : undefined}
        />
        <Facts facts={[...adjustments, visibilityOf(filter)]} />
        {filter.notPreviewed.length > 0 && (
          <Notice title={say(words.notPreviewed)}>
            {filter.notPreviewed.map((key) => sayTerm(adjustmentNames, key)).join(" · ")}
          </Notice>
        )}
        <Actions>
          <LinkButton primary href={href} label={say(common.dashboard)} />
        </Actions>
      </Showcase>
    </Card>
  );
}
