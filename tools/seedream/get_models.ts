import { z } from "zod";
import { catalogueOutput, viewCatalogue } from "../../core/seedream/catalogue.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";

export default defineTool({
  name: "get_models",
  title: "List Seedream models",
  description: "Call for Seedream models' sizes, abilities and prices.",
  input: z.object({}),
  output: catalogueOutput,
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: (_args, { app }) => viewCatalogue(app),
});
