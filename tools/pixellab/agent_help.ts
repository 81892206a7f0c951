import { z } from "zod";
import { Refusal } from "../../clients/pixellab/refusals.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { helpTools } from "./_live_schemas.ts";
import { callFree, pixelLabPool } from "./_upstream.ts";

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
  async run(args, { app, note }) {
    const { id } = await pixelLabPool(app).any();
    note({ route: "acquire", key: id });
    const [listed, other] = helpTools(app);
    return await callFree(app, id, listed, args).catch((error: unknown) => {
      if (error instanceof Refusal && error.reason === "unknown_tool") return callFree(app, id, other, args);
      throw error;
    });
  },
});
