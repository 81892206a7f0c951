/** Every booth with its devices, and the devices by liveness. */
import { z } from "zod";
import type { StudioAccount } from "../../clients/studio/client.ts";
import { Device, listProjects, Project } from "../../clients/studio/projects.ts";
import { unlessEmpty } from "../../common/lists.ts";
import { BoothLinks, Monitoring, monitoringOf, NO_LIST, readFleet, withLinks } from "./booths.ts";

export const FleetStatus = z.object({
  monitoring: z.enum(["ok", "unavailable"]),
  byLiveness: z.array(z.object({
    liveness: z.string().optional(),
    deviceCount: z.number(),
    booths: z.array(z.string()).describe("Titles."),
  })).optional(),
  booths: z.array(
    Project.pick({ id: true, title: true, isActive: true }).extend({
      ...BoothLinks.shape,
      ...Monitoring.shape,
    }),
  ).optional(),
  unassignedDevices: z.array(Device).optional().describe("On none of the listed booths."),
  note: z.string().optional(),
});

export async function fleetStatus(account: StudioAccount): Promise<z.infer<typeof FleetStatus>> {
  const [projects, fleet] = await Promise.all([listProjects(account), readFleet(account)]);
  const booths = projects?.map((booth) => ({
    ...withLinks(account, booth),
    ...monitoringOf(fleet, booth.id),
  }));
  if (!fleet.devices) return { monitoring: "unavailable", booths, note: fleet.note };
  const byId = new Map(projects?.flatMap((booth) => booth.id ? [[booth.id, booth]] : []));
  const placed = [...fleet.devices].flatMap(([id = "", devices]) =>
    devices.map((device) => ({ device, booth: byId.get(id) }))
  );
  const unassigned = placed.filter(({ booth }) => !booth).map(({ device }) => device);
  return {
    monitoring: "ok",
    byLiveness: [...Map.groupBy(placed, ({ device }) => device.liveness)].map(([liveness, group]) => ({
      liveness,
      deviceCount: group.length,
      booths: [...new Set(group.flatMap(({ booth }) => booth?.title ?? []))],
    })),
    booths,
    unassignedDevices: unlessEmpty(unassigned),
    note: projects ? undefined : NO_LIST,
  };
}
