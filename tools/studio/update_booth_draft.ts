import { z } from "zod";
import { listEffects } from "../../clients/studio/catalog.ts";
import type { StudioAccount } from "../../clients/studio/client.ts";
import { patchDraft, PatchReport } from "../../clients/studio/drafts.ts";
import { invalidArgument } from "../../common/errors.ts";
import { isRecord } from "../../common/json.ts";
import { jobConflict, lockHolder } from "../../core/jobs/admission.ts";
import { defineTool } from "../_tool.ts";
import { captureMode, draftId, language, line, objectIds, slug } from "./_arguments.ts";
import { effectNamed, isNoEffect } from "../../core/studio/attachments.ts";
import { palette, settings } from "./_draft_settings.ts";
import { DraftResult, draftResult, readDraft, withDraft } from "../../core/studio/drafts.ts";
import { changing } from "../../core/studio/changes.ts";
import { writeAccess } from "../../core/studio/session.ts";

const changes = z.object({
  title: line(2, 80),
  slug: slug.describe("The link's last part, like ana-wedding."),
  buttonText: line(1, 32),
  headline: line(1, 80).describe("Rejected if it is painted into the image: then use refine_booth."),
  subtext: line(1, 140).describe("As for headline."),
  language,
  captureMode,
  palette: palette.describe("#RRGGBB. Images are not repainted."),
  frameIds: objectIds.describe("Replaces the list."),
  filterIds: objectIds.describe("Replaces the list."),
  aiEffectTitle: line(0, 80).describe('From list_catalog. "none" removes the effect.'),
  settings,
}).partial();

function setsSomething(value: unknown): boolean {
  return isRecord(value) ? Object.values(value).some(setsSomething) : value !== undefined;
}

async function effectId(
  account: StudioAccount,
  title: string | undefined,
): Promise<string | null | undefined> {
  if (title === undefined) return undefined;
  return isNoEffect(title) ? null : effectNamed(await listEffects(account), title).id;
}

export default defineTool({
  name: "update_booth_draft",
  title: "Edit a booth draft",
  description:
    "Call to change a draft's title, link, wording, colours, frames, filters, effect or settings " +
    "before create_booth. Free and immediate. Studio may take some changes and not others: always tell the " +
    "operator what is in rejected. Prices are set in the dashboard.",
  input: z.object({ draftId, ...changes.shape }),
  output: DraftResult.extend(PatchReport.shape),
  hints: { readOnly: false, destructive: true, idempotent: true, openWorld: true },
  access: writeAccess,
  card: { name: "generation", invoking: "Editing the draft…", invoked: "Booth draft" },
  async run({ draftId, ...wanted }, { app }, { account }) {
    if (!setsSomething(wanted)) {
      throw invalidArgument("Nothing to change. Pass at least one field besides draftId.");
    }
    const { buttonText: cta, aiEffectTitle, ...rest } = wanted;
    const aiEffectId = await effectId(account, aiEffectTitle);
    const { draft, ...report } = await withDraft(app, draftId, async (jobLock) => {
      const running = await lockHolder(app.db, jobLock, app.clock.now());
      if (!running) {
        return await changing(app, draftId, patchDraft(account, draftId, { ...rest, cta, aiEffectId }));
      }
      // Only someone who may use the draft learns of its job.
      await readDraft(account, draftId);
      throw jobConflict(running);
    });
    const isPartial = report.rejected?.length || report.slugAvailable === false;
    const result = await draftResult(app, draft);
    const warning = isPartial ? "Not every change was made: see rejected and slugAvailable. " : "";
    return { ...result, ...report, note: warning + result.note };
  },
});
