import { z } from "zod";
import { askHelp } from "../../core/pixellab/upstream.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";

export default defineTool({
  name: "agent_help",
  title: "Ask PixelLab's help",
  description: "Call to ask PixelLab a how-to question. It may name tools not offered here.",
  input: z.object({ question: z.string().min(1).max(2000) }),
  output: z.object({ text: z.string() }),
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: async ({ question }, context) => ({ text: await askHelp(context, question) }),
});
