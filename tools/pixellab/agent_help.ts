import { z } from "zod";
import type { Reply } from "../../clients/pixellab/client.ts";
import { Refusal } from "../../clients/pixellab/refusals.ts";
import type { Arguments } from "../../clients/pixellab/vocabulary.ts";
import { Failure } from "../../common/errors.ts";
import { workspaceAccess } from "../_access.ts";
import type { App } from "../../core/app.ts";
import { defineTool } from "../_tool.ts";
import { helpTools } from "./_live_schemas.ts";
import { callFree, pixelLabPool } from "../../core/pixellab/upstream.ts";

function ask(app: App, keyId: string, args: Arguments): Promise<Reply> {
  const [listed, other] = helpTools(app);
  return callFree(app, keyId, listed, args).catch((error: unknown) => {
    if (error instanceof Refusal && error.reason === "unknown_tool") return callFree(app, keyId, other, args);
    throw error;
  });
}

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
    while (true) {
      const { id } = await pixelLabPool(app).any();
      note({ route: "acquire", key: id });
      try {
        return await ask(app, id, args);
      } catch (error) {
        // That key has just been disabled, and another may work.
        if (!(error instanceof Failure && error.code === "no_provider_key")) throw error;
      }
    }
  },
});
