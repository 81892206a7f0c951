/** Booths, which Studio calls projects, and their devices. */
import { z } from "zod";
import { Failure } from "../../common/errors.ts";
import type { StudioAccount } from "./client.ts";
import { figure, flag, lenient, listOf, renamed, text } from "./lenient.ts";
import { ROUTES } from "./routes.ts";

export const Project = z.object({
  id: text,
  title: text,
  slug: text,
  isActive: flag.describe("Not deleted. It does not mean running."),
  isPublic: flag,
  currency: text,
  country: text,
  updatedAt: text,
});
export type Project = z.infer<typeof Project>;

export const ProjectDetail = Project.extend({
  screenSize: lenient(z.object({ width: figure, height: figure })),
});
export type ProjectDetail = z.infer<typeof ProjectDetail>;

export const Device = z.object({
  deviceId: text,
  liveness: text,
  lastSeenAt: text,
  lastActivityAt: text,
  closedAt: text,
  closedReason: text,
  appVersion: text,
  camera: text,
  printer: text,
  internet: text,
  cpuUsagePercent: figure,
  ramUsagePercent: figure,
  diskFreeGB: figure,
});
export type Device = z.infer<typeof Device>;

const PROJECT_NAMES = { id: "_id", currency: "resolvedCurrency" };
const ProjectReply = renamed(ProjectDetail, PROJECT_NAMES);
const projectList = listOf(renamed(Project, PROJECT_NAMES));
const ProjectsReply = z.preprocess(
  (body) => Array.isArray(body) ? { projects: body } : body,
  z.object({ projects: projectList }),
);
const DevicesReply = z.object({
  devices: listOf(renamed(Device.extend({ projectId: lenient(z.string().nullable()) }), {
    liveness: "livenessTier",
    camera: "cameraStatus",
    printer: "printerStatus",
    internet: "internetStatus",
  })),
});

/** `undefined` when Studio's reply holds no list, which is not the same as owning no booths. */
export async function listProjects(account: StudioAccount): Promise<Project[] | undefined> {
  return (await account.call(ROUTES.projects, ProjectsReply)).projects;
}

export function getProject(account: StudioAccount, id: string): Promise<ProjectDetail> {
  return account.call(ROUTES.projects, ProjectReply, { query: { id } });
}

export function duplicateProject(account: StudioAccount, id: string): Promise<ProjectDetail> {
  return account.call(ROUTES.duplicateProject, ProjectReply, { query: { duplicate: true, id }, body: {} });
}

/** The account's devices by booth id. Those on no booth are under `undefined`. */
export async function devicesByProject(account: StudioAccount): Promise<Map<string | undefined, Device[]>> {
  const { devices } = await account.call(ROUTES.devices, DevicesReply);
  if (!devices || (devices.length > 0 && devices.every(({ projectId }) => projectId === undefined))) {
    throw new Failure("upstream_error", "Studio's reply did not say which devices each booth has.");
  }
  const groups = Map.groupBy(devices, (device) => device.projectId ?? undefined);
  return new Map([...groups].map(([id, group]) => [id, group.map(({ projectId: _, ...device }) => device)]));
}
