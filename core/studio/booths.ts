/** Booths and their devices, as several tools show them. */
import { z } from "zod";
import type { StudioAccount } from "../../clients/studio/client.ts";
import { Device, devicesByProject, listProjects, type Project } from "../../clients/studio/projects.ts";
import { Failure } from "../../common/errors.ts";

export const BoothLinks = z.object({ dashboardUrl: z.string(), boothUrl: z.string().optional() });

export function withLinks<T extends Project>(
  { urls }: StudioAccount,
  booth: T,
): T & z.infer<typeof BoothLinks> {
  const boothUrl = booth.slug && booth.isActive !== false ? urls.booth(booth.slug) : undefined;
  return { ...booth, dashboardUrl: urls.project(booth.id), boothUrl };
}

export const NO_LIST =
  "Studio's reply held no list, which does not mean that there is nothing. See the dashboard.";

/** Studio counts 0 for an id that is not one of the account's booths, which would read as a quiet booth. */
export async function unknownBoothNote(account: StudioAccount, ids: string[]): Promise<string | undefined> {
  const booths = ids.length > 0 ? await listProjects(account).catch(() => undefined) : undefined;
  const unknown = ids.filter((id) => booths?.every((booth) => booth.id && booth.id !== id));
  if (unknown.length === 0) return undefined;
  return `This account has no booth ${
    unknown.join(", ")
  }, so this 0 is no count. Take the id from list_projects.`;
}

export const Monitoring = z.object({
  monitoring: z.enum(["ok", "no_device", "unavailable"]),
  deviceCount: z.number().optional(),
  devices: z.array(Device).optional(),
});

export interface Fleet {
  devices?: Map<string | undefined, Device[]>;
  /** Why there are no `devices`. */
  note?: string;
}

/** Monitoring being down never costs the caller the booths themselves. */
export async function readFleet(account: StudioAccount): Promise<Fleet> {
  try {
    return { devices: await devicesByProject(account) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { note: `Device monitoring is unavailable, so nothing is known about devices. ${error.message}` };
  }
}

export function monitoringOf(fleet: Fleet, projectId: string | undefined): z.infer<typeof Monitoring> {
  if (!fleet.devices || !projectId) return { monitoring: "unavailable" };
  const devices = fleet.devices.get(projectId) ?? [];
  return { monitoring: devices.length > 0 ? "ok" : "no_device", deviceCount: devices.length, devices };
}
