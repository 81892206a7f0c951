import { z } from "zod";
import { duplicateProject, Project } from "../../clients/studio/projects.ts";
import { defineTool } from "../_tool.ts";
import { projectId } from "./_arguments.ts";
import { CREATES } from "./_hints.ts";
import { writeAccess } from "../../core/studio/session.ts";
import { lookFirst } from "../../core/studio/writes.ts";

export default defineTool({
  name: "duplicate_project",
  title: "Copy a booth",
  description: "Call when the operator asks to copy a booth. The copy has its settings and prices, but no " +
    "history or public link. Each call makes another.",
  input: z.object({ projectId: projectId.describe("From list_projects.") }),
  output: z.object({
    kind: z.enum(["booth"]),
    ...Project.pick({ id: true, title: true, slug: true, isActive: true }).shape,
    copiedFrom: Project.pick({ id: true, title: true }),
    dashboardUrl: z.string(),
  }),
  hints: CREATES,
  access: writeAccess,
  card: { name: "write-result", invoking: "Copying the booth…", invoked: "Booth copied" },
  async run({ projectId }, _context, { account }) {
    const copy = await duplicateProject(account, projectId).catch(lookFirst(account.urls.project()));
    return {
      kind: "booth" as const,
      ...copy,
      copiedFrom: { id: projectId, title: copy.title?.match(/^(.+)-copy(-\d+)?$/)?.[1] },
      dashboardUrl: account.urls.project(copy.id),
    };
  },
});
