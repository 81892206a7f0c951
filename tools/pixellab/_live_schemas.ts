/** PixelLab's schemas change within days and refuse unknown arguments, so the live ones replace ours. */
import { z } from "zod";
import { MINUTE, sleep } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import { loadLiveSchemas, saveLiveSchemas } from "../../core/pixellab/live_schemas.ts";
import { type App, service } from "../../core/app.ts";
import type { Tool } from "../_tool.ts";
import type { LiveInput } from "../_toolset.ts";
import { liveInput } from "./_live_input.ts";
import { pixelLab } from "../../core/pixellab/upstream.ts";

const REFRESH_MS = 10 * MINUTE;
/** These share a name with an upstream tool, but are answered here. */
const ANSWERED_HERE = ["get_balance", "list_characters", "list_objects"];

const schemas = z.record(z.string(), z.record(z.string(), z.unknown()));
const listed = service((): { schemas: z.infer<typeof schemas>; json?: string } => ({ schemas: {} }));

/** The two names that the help tool has had, the one that PixelLab lists first. */
export function helpTools(app: App): [string, string] {
  return listed(app).schemas.agent_help ? ["agent_help", "search_help"] : ["search_help", "agent_help"];
}

/** The schemas of the tools that we pass on, as JSON. `undefined` if there are none or PixelLab cannot be asked. */
async function fetchSchemas(app: App, tools: Tool[]): Promise<string | undefined> {
  const wanted = new Set([...tools.map(({ name }) => name), "search_help"]).difference(
    new Set(ANSWERED_HERE),
  );
  try {
    const ours = (await pixelLab(app).listTools(app.closing)).filter(({ name }) => wanted.has(name));
    return ours[0] &&
      JSON.stringify(Object.fromEntries(ours.map(({ name, inputSchema }) => [name, inputSchema])));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (!app.closing.aborted) app.log("pixellab_schemas_stale", { code: error.code });
    return undefined;
  }
}

export async function followSchemas(
  app: App,
  replaceInputs: (inputs: Map<string, LiveInput>) => void,
  tools: Tool[],
): Promise<void> {
  function adopt(json: string | undefined): void {
    const found = json && json !== listed(app).json && schemas.safeParse(parseJson(json)).data;
    if (!found) return;
    Object.assign(listed(app), { schemas: found, json });
    const inputs = new Map<string, LiveInput>();
    for (const tool of tools) {
      const live = found[tool.name === "agent_help" ? helpTools(app)[0] : tool.name];
      const input = live && liveInput(tool, live);
      if (input) inputs.set(tool.name, input);
    }
    replaceInputs(inputs);
  }

  // A desktop client lists the tools once, straight after the start.
  adopt(await loadLiveSchemas(app.db));
  app.background("pixellab_schemas", async () => {
    while (!app.closing.aborted) {
      const json = await fetchSchemas(app, tools);
      adopt(json);
      if (json) app.background("pixellab_schemas", () => saveLiveSchemas(app.db, json));
      await sleep(app.clock, REFRESH_MS, app.closing);
    }
  });
}
