import { z } from "zod";
import { FleetStatus, fleetStatus } from "../../core/studio/fleet_status.ts";
import { defineTool } from "../_tool.ts";
import { READS } from "./_hints.ts";
import { readAccess } from "../../core/studio/session.ts";

export default defineTool({
  name: "get_fleet_status",
  title: "Get the status of every booth",
  description:
    "Call to learn which booths are running: every booth with its devices, and the devices grouped by " +
    "Studio's liveness. A closed device was shut down on purpose. Monitoring unavailable says nothing about a booth.",
  input: z.object({}),
  output: FleetStatus,
  hints: READS,
  access: readAccess,
  run: (_args, _context, { account }) => fleetStatus(account),
});
