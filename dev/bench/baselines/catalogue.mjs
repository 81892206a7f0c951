// What both baselines share: Atelier's whole catalogue, registered tool by tool as the SDK's documentation shows.
import { readFileSync } from "node:fs";
import process from "node:process";
import { z } from "zod";

const STUDIO = process.env.DREAMBOOTH_API_URL;

// Schemas are built once, as those written at the top of a module would be.
const tools = JSON.parse(readFileSync(process.env.CATALOGUE, "utf8")).map((
  { inputSchema, outputSchema, ...tool },
) => ({
  ...tool,
  inputSchema: z.fromJSONSchema(inputSchema),
  outputSchema: z.fromJSONSchema(outputSchema),
}));

/** The tools that the benchmark calls, each as a route and the fields that it passes on. */
const PROXIED = {
  get_credits: [
    () => "/api/credits",
    ({ package: plan, proTrialJustExpired: _, ...credits }) => ({ ...credits, plan }),
  ],
  get_sessions: [({ limit }) => `/api/sessions?limit=${limit}`, ({ total, pagination, sessions }) => ({
    total,
    returned: sessions.length,
    page: pagination.currentPage,
    totalPages: pagination.totalPages,
    sessions: sessions.map(({ customerName: _n, customerEmail: _e, customerPhone: _p, ...row }) => row),
  })],
};

export function registerTools(server, authorization = `Bearer ${process.env.STUDIO_TOKEN}`) {
  for (const { name, ...definition } of tools) {
    server.registerTool(name, definition, async (args) => {
      const [route, pick] = PROXIED[name];
      const response = await fetch(STUDIO + route(args), {
        headers: { authorization, accept: "application/json" },
      });
      const structuredContent = pick(await response.json());
      return { content: [{ type: "text", text: JSON.stringify(structuredContent) }], structuredContent };
    });
  }
  return server;
}
