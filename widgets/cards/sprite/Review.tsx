import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Check } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useState } from "react";
import { z } from "zod";
import { Notice } from "../../shared/Notice.tsx";
import { Actions, useExits } from "../kit/Card.tsx";
import { list } from "../kit/fields.ts";
import { attempt, host } from "../kit/host.ts";
import { say } from "../kit/language.ts";
import type { Outcome, Refusal } from "../kit/outcome.ts";
import { common } from "../kit/words.ts";
import { Pixels } from "./Pixels.tsx";
import { selection, type Sprite } from "./schema.ts";
import { words } from "./words.ts";

const savedState = z.object({ kept: list(z.number()) });

export function Review({ id, candidates }: { id: string; candidates: Sprite["candidates"] }): ReactNode {
  const { send } = useExits();
  const [picked, setPicked] = useState<number[]>([]);
  const [kept, setKept] = useState(() => savedState.safeParse(host.saved).data?.kept ?? []);
  const [busy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState<Refusal>();

  async function keep(): Promise<void> {
    const indices = picked.toSorted((a, b) => a - b);
    if (!host.callTool) return send(say(words.keepMessage, { id, indices: indices.join(", ") }));
    setBusy(true);
    const outcome = await host.callTool("select_object_frames", { object_id: id, indices })
      .catch((): Outcome => ({ ok: false, code: "outcome_unknown" }));
    setBusy(false);
    setRefusal(outcome.ok ? undefined : outcome);
    if (!outcome.ok) return;
    setKept(indices);
    const created = selection.safeParse(outcome.data).data?.created_ids ?? [];
    attempt(host.save, { kept: indices, createdObjectIds: created });
    attempt(
      host.tellModel,
      `The user kept candidates ${indices} of object ${id}. New object ids: ${created}.`,
    );
  }

  // One pick per card: PixelLab may renumber the candidates that remain.
  const unknown = refusal?.code === "outcome_unknown";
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
