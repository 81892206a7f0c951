import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Check } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useEffect, useState } from "react";
import { Notice } from "../../shared/Notice.tsx";
import { FromLibrary } from "../assets/FromLibrary.tsx";
import { boxFor, ScrollingGrid, TileGrid } from "../assets/Tiles.tsx";
import { Actions, Card, Header, useExits } from "../kit/Card.tsx";
import { attempt, callTool, host } from "../kit/host.ts";
import { say } from "../kit/language.ts";
import { isUncertain, isUntracked, type Refusal } from "../kit/outcome.ts";
import { Pixels } from "../kit/Pixels.tsx";
import { forPeople } from "../kit/plain.ts";
import { CheckAgain } from "../kit/Progress.tsx";
import { common } from "../kit/words.ts";
import { readSprite } from "./calls.ts";
import { selection, type Sprite, sprite } from "./schema.ts";
import { words } from "./words.ts";

interface CandidatesProps {
  candidates: Sprite["candidates"];
  picked: number[];
  onToggle: (index: number) => void;
}

function Candidates({ candidates, picked, onToggle }: CandidatesProps): ReactNode {
  const box = boxFor(candidates.length);
  return (
    <ScrollingGrid box={box}>
      {candidates.map(({ index, url }) => (
        <li key={index}>
          <label className="group relative grid cursor-pointer place-items-center rounded-xl border-2 border-transparent py-1.5 checkerboard -outline-offset-2! has-checked:border-(--color-text-info) has-disabled:cursor-default">
            <input
              type="checkbox"
              className="sr-only"
              aria-label={say(words.candidate, { n: index })}
              checked={picked.includes(index)}
              onChange={() => onToggle(index)}
            />
            <Pixels frames={[url]} alt="" box={box} />
            <span aria-hidden="true" className="absolute start-1 top-0.5 text-xs text-secondary">
              {index}
            </span>
            <span className="absolute end-0.5 top-0.5 grid size-4.5 place-items-center rounded-full border border-strong bg-surface text-xs text-transparent group-has-checked:bg-info-solid group-has-checked:text-white">
              <Check aria-hidden="true" />
            </span>
          </label>
        </li>
      ))}
    </ScrollingGrid>
  );
}

/** Keeps the candidates and tells the model. Gives the refusal, which has no code if no answer came. */
async function keep(id: string, indices: number[]): Promise<Refusal | undefined> {
  const outcome = await callTool("select_object_frames", { object_id: id, indices });
  if (!outcome.ok && !isUncertain(outcome)) return outcome;
  // A reply that names no new object, such as that of a job still running, confirms nothing.
  const reply = outcome.ok ? selection.safeParse(outcome.data).data : undefined;
  const choice = `candidates ${indices} of object ${id}`;
  if (reply?.created_ids.length) {
    attempt(host.tellModel, `The user kept ${choice}. New object ids: ${reply.created_ids}.`);
    return undefined;
  }
  const look = reply?.jobId ? `check_generation with jobId ${reply.jobId}` : "list_objects";
  attempt(host.tellModel, `The user asked to keep ${choice}, with no answer yet. Look with ${look}.`);
  return { ok: false };
}

function Picker(
  { id, review, refresh }: { id: string; review: Sprite; refresh: () => Promise<void> },
): ReactNode {
  const { send } = useExits();
  const [ticked, setTicked] = useState<number[]>([]);
  const [busy, setBusy] = useState(false);
  const [sent, setSent] = useState<{ indices: number[]; refusal?: Refusal }>();
  const isOffered = (index: number): boolean => review.candidates.some((one) => one.index === index);
  const picked = ticked.filter(isOffered).toSorted((a, b) => a - b);
  const isUnanswered = sent?.refusal && !sent.refusal.code && sent.indices.some(isOffered);

  async function submit(): Promise<void> {
    if (!host.callTool) return send(say(words.keepMessage, { id, indices: picked.join(", ") }));
    setBusy(true);
    const refusal = await keep(id, picked);
    await refresh();
    setSent({ indices: picked, refusal });
    if (!refusal) setTicked([]);
    setBusy(false);
  }

  const toggle = (index: number): void =>
    setTicked(picked.includes(index) ? picked.filter((other) => other !== index) : [...picked, index]);
  return (
    <>
      <fieldset disabled={busy} className="min-w-0">
        <legend className="mb-3 text-sm text-secondary">{say(words.pick)}</legend>
        <Candidates candidates={review.candidates} picked={picked} onToggle={toggle} />
      </fieldset>
      {isUnanswered && <Notice tone="caution" title={say(common.unknown)}>{say(words.unanswered)}</Notice>}
      {sent?.refusal?.code && (
        <Notice tone="danger" title={say(common.failed)}>{forPeople(sent.refusal.message)}</Notice>
      )}
      {sent && !sent.refusal && sent.indices.some(isOffered) && (
        <Notice title={say(words.kept)}>
          {sent.indices.map((n) => say(words.candidate, { n })).join(", ")}
        </Notice>
      )}
      <Actions>
        <Button color="info" size="lg" loading={busy} disabled={picked.length === 0} onClick={submit}>
          {say(words.keep, { n: picked.length })}
        </Button>
        {isUnanswered && <CheckAgain onClick={refresh} />}
      </Actions>
    </>
  );
}

interface ReviewProps {
  id: string;
  first: Sprite;
  /** `first` is the result that the host stored, and some may have been kept since. */
  isStale: boolean;
  kind: string;
  title: string;
}

/** The server alone knows what is kept, and a candidate's number never passes to another. So nothing is saved here. */
export function Review({ id, first, isStale, kind, title }: ReviewProps): ReactNode {
  const [review, setReview] = useState<Sprite | undefined>(first);
  async function refresh(): Promise<void> {
    const { name, args } = readSprite("object", id, 0);
    const outcome = await callTool(name, args);
    if (isUntracked(outcome)) return setReview(undefined);
    const fresh = outcome.ok && sprite.safeParse(outcome.data).data;
    if (fresh) setReview(fresh);
  }
  const isReachable = host.callTool !== undefined;
  useEffect(() => {
    if (isStale && isReachable) refresh();
  }, [isReachable]);

  // A review ends with its last candidate. The library still leads from it to what was kept.
  if (!review) return <FromLibrary ids={[id]} kind={say(words.kept)} title={title} />;
  return (
    <Card>
      <Header kind={kind} title={title} />
      {review.kept.length > 0 && (
        <section aria-label={say(words.kept)}>
          <h2 className="mb-3 text-sm text-secondary">{say(words.kept)}</h2>
          <TileGrid
            tiles={review.kept.map((tile) => ({
              ...tile,
              name: say(words.candidate, { n: tile.name ?? "" }),
            }))}
          />
        </section>
      )}
      {review.candidates.length > 0 && <Picker id={id} review={review} refresh={refresh} />}
    </Card>
  );
}
