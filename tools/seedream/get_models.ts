import { z } from "zod";
import { catalogueOutput, viewCatalogue } from "../../core/seedream/catalogue.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";

export default defineTool({
  name: "get_models",
  title: "List Seedream models",
  description: "Call before choosing a model or an unusual size for generate_images. " +
    "Gives each Seedream model's sizes, abilities, list price and status in this server's region. Free.",
  input: z.object({}),
  output: catalogueOutput,
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: (_args, { app }) => viewCatalogue(app),
});
