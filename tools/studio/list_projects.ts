import { z } from "zod";
import { listProjects, Project } from "../../clients/studio/projects.ts";
import { defineTool } from "../_tool.ts";
import { BoothLinks, NO_LIST, withLinks } from "../../core/studio/booths.ts";
import { READS } from "./_hints.ts";
import { readAccess } from "../../core/studio/session.ts";

export default defineTool({
  name: "list_projects",
  title: "List booths",
  description:
    "Call to list the operator's booths (Studio calls them projects), or to turn a booth's name into " +
    "its id. isActive means not deleted; it does not mean running.",
  input: z.object({}),
  output: z.object({
    count: z.number().optional(),
    projects: z.array(Project.extend(BoothLinks.shape)).optional(),
    note: z.string().optional(),
  }),
  hints: READS,
  access: readAccess,
  async run(_args, _context, { account }) {
    const projects = await listProjects(account);
    if (!projects) return { note: NO_LIST };
    return { count: projects.length, projects: projects.map((project) => withLinks(account, project)) };
  },
});
