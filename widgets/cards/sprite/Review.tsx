import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Check } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useState } from "react";
import { z } from "zod";
import { Notice } from "../../shared/Notice.tsx";
import { Actions, useExits } from "../kit/Card.tsx";
import { flag, list } from "../kit/fields.ts";
import { attempt, host } from "../kit/host.ts";
import { say } from "../kit/language.ts";
import { isUncertain, type Outcome, type Refusal } from "../kit/outcome.ts";
import { common } from "../kit/words.ts";
import { Pixels } from "./Pixels.tsx";
import { selection, type Sprite } from "./schema.ts";
import { words } from "./words.ts";

const savedState = z.object({ kept: list(z.number()), unknown: flag });

const UNANSWERED: Refusal = { ok: false };

export function Review({ id, candidates }: { id: string; candidates: Sprite["candidates"] }): ReactNode {
  const { send } = useExits();
  const [picked, setPicked] = useState<number[]>([]);
  const [saved] = useState(() => savedState.safeParse(host.saved).data);
  const [kept, setKept] = useState(saved?.kept ?? []);
  const [busy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState(saved?.unknown ? UNANSWERED : undefined);

  async function keep(): Promise<void> {
    const indices = picked.toSorted((a, b) => a - b);
    if (!host.callTool) return send(say(words.keepMessage, { id, indices: indices.join(", ") }));
    setBusy(true);
    const outcome = await host.callTool("select_object_frames", { object_id: id, indices })
      .catch((): Outcome => UNANSWERED);
    setBusy(false);
    if (!outcome.ok && !isUncertain(outcome)) return setRefusal(outcome);

    // A reply that names no new object, such as that of a job still running, confirms nothing.
    const reply = outcome.ok ? selection.safeParse(outcome.data).data : undefined;
    const choice = `candidates ${indices} of object ${id}`;
    if (reply?.created_ids.length) {
      setRefusal(undefined);
      setKept(indices);
      attempt(host.save, { kept: indices, createdObjectIds: reply.created_ids });
      attempt(host.tellModel, `The user kept ${choice}. New object ids: ${reply.created_ids}.`);
    } else {
      setRefusal(UNANSWERED);
      attempt(host.save, { unknown: true });
      const look = reply?.jobId ? `check_generation with jobId ${reply.jobId}` : "list_objects";
      attempt(host.tellModel, `The user asked to keep ${choice}, with no answer yet. Look with ${look}.`);
    }
  }

  // One pick per card: PixelLab may renumber the candidates that remain.
  const unknown = refusal === UNANSWERED;
  const settled = kept.length > 0 || unknown;
  const checked = kept.length > 0 ? kept : picked;
  const toggle = (index: number): void =>
    setPicked(picked.includes(index) ? picked.filter((other) => other !== index) : [...picked, index]);
  return (
    <>
      <fieldset disabled={busy || settled} className="min-w-0">
        <legend className="mb-3 text-sm text-secondary">
          {say(kept.length > 0 ? words.kept : words.pick)}
        </legend>
        <div className="grid grid-cols-[repeat(auto-fill,minmax(8.25rem,1fr))] gap-2">
          {candidates.filter(({ index }) => kept.length === 0 || kept.includes(index)).map((
            { index, url },
          ) => (
            <label
              key={index}
              className="group relative grid cursor-pointer place-items-center rounded-xl border-2 border-transparent checkerboard has-checked:border-(--color-text-info) has-disabled:cursor-default"
            >
              <input
                type="checkbox"
                className="sr-only"
                aria-label={say(words.candidate, { n: index })}
                checked={checked.includes(index)}
                onChange={() => toggle(index)}
              />
              <Pixels frames={[url]} alt="" box={128} />
              <span aria-hidden="true" className="absolute start-2 top-1.5 text-xs text-secondary">
                {index}
              </span>
              <span className="absolute end-1.5 top-1.5 grid size-5 place-items-center rounded-full border border-strong bg-surface text-sm text-transparent group-has-checked:bg-info-solid group-has-checked:text-white">
                <Check aria-hidden="true" />
              </span>
            </label>
          ))}
        </div>
      </fieldset>
      {refusal && (
        <Notice tone={unknown ? "caution" : "danger"} title={say(unknown ? common.unknown : common.failed)}>
          {refusal.message ?? say(unknown ? common.unknownHint : common.seeChat)}
        </Notice>
      )}
      {!settled && (
        <Actions>
          <Button color="info" size="lg" loading={busy} disabled={picked.length === 0} onClick={keep}>
            {say(words.keep, { n: picked.length })}
          </Button>
        </Actions>
      )}
    </>
  );
}
