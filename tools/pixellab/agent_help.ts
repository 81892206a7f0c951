import { z } from "zod";
import { askHelp } from "../../core/pixellab/upstream.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";

export default defineTool({
  name: "agent_help",
  title: "Ask PixelLab's help",
  description:
    "Call this with a question about PixelLab, such as which mode or template suits a sprite. The " +
    "answer may name PixelLab tools that this server does not offer.",
  input: z.object({ question: z.string().min(1).max(2000) }),
  output: z.object({ text: z.string() }),
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: async ({ question }, context) => ({ text: await askHelp(context, question) }),
});
