/**
 * How many tools the OpenAI Agents SDK can put in strict mode. For one with no arguments it wants
 * `additionalProperties: false`, on which Gemini's API refuses the whole request, so those are excused.
 */
import { createRequire } from "node:module";
import { print } from "../harness/print.ts";
import { startWorld } from "../harness/world.ts";
import { VERSIONS } from "./packages.ts";

export async function checkStrictMode(packages: string): Promise<boolean> {
  const { mcpToFunctionTool } = createRequire(`${packages}/`)("@openai/agents-core");
  await using world = await startWorld();
  const tools = await (await world.connect()).tools();
  const withArguments = tools.filter(({ inputSchema }) => Object.keys(inputSchema.properties).length > 0);
  const loose = withArguments.filter((tool) => !mcpToFunctionTool(tool, { name: "atelier" }, true).strict);
  const label = `openai-agents ${VERSIONS["@openai/agents-core"]}`.padEnd(28);
  const count = `${withArguments.length - loose.length} of ${tools.length} tools are strict; ` +
    `${tools.length - withArguments.length} take no arguments`;
  if (loose.length === 0) print(`ok      ${label} ${count}`);
  else print(`FAILED  ${label} ${count}; not ${loose.map(({ name }) => name).join(", ")}`);
  return loose.length === 0;
}
