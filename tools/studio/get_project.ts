import { z } from "zod";
import { getProject, ProjectDetail } from "../../clients/studio/projects.ts";
import { defineTool } from "../_tool.ts";
import { projectId } from "./_arguments.ts";
import { BoothLinks, Monitoring, monitoringOf, readFleet, withLinks } from "../../core/studio/booths.ts";
import { READS } from "./_hints.ts";
import { readAccess } from "../../core/studio/session.ts";

export default defineTool({
  name: "get_project",
  title: "Get a booth and its devices",
  description: "Call for one booth's details, links and device health. Booths are often shut down between " +
    "events, so read closedAt before calling one faulty. Seen lately but with old activity means idle.",
  input: z.object({ projectId: projectId.describe("From list_projects.") }),
  output: z.object({
    project: ProjectDetail.extend(BoothLinks.shape),
    ...Monitoring.shape,
    note: z.string().optional(),
  }),
  hints: READS,
  access: readAccess,
  async run({ projectId }, _context, { account }) {
    const [project, fleet] = await Promise.all([getProject(account, projectId), readFleet(account)]);
    return {
      project: withLinks(account, { ...project, id: projectId }),
      ...monitoringOf(fleet, projectId),
      note: fleet.note,
    };
  },
});
