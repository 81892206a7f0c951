/** For commands that work on the database that the settings name. */
import process from "node:process";
import { expectedFailure, Failure } from "../common/errors.ts";
import type { Admin } from "../core/admin/admin.ts";
import type { PageOf } from "../core/admin/views.ts";
import type { AppOptions, Host } from "../server/app.ts";
import type { Output } from "./output.ts";

/** The options that stand for an operation's fields, so that an error names what was typed. */
const OPTION_OF_FIELD: Record<string, string> = {
  "dailyLimits.pixellab": "--pixellab-limit",
  "dailyLimits.ark": "--ark-limit",
  "monthlyLimits.pixellab": "--pixellab-monthly-limit",
  "monthlyLimits.ark": "--ark-monthly-limit",
  expiresAt: "--expires",
  expiresInDays: "--expires",
};

/** Opens the app for `work`, and closes it afterwards. */
export async function withAdmin(
  work: (admin: Admin, app: Host) => Promise<Output>,
  options: Pick<AppOptions, "isRestoring"> = {},
): Promise<Output> {
  const [{ readSettings }, { openApp }, { adminOf }] = await Promise.all([
    import("../common/settings.ts"),
    import("../server/app.ts"),
    import("../server/admin/admin_of.ts"),
  ]);
  const app = await openApp(readSettings(process.env), "stdio", { ...options, log() {} });
  try {
    if (app.notReady) throw new Failure("not_configured", app.notReady);
    return await work(adminOf(app, "command"), app);
  } catch (error) {
    const { code, message } = expectedFailure(error);
    throw new Failure(code, message.replace(/[\w.]+(?= must )/g, (field) => OPTION_OF_FIELD[field] ?? field));
  } finally {
    await app.close();
  }
}

/** `withAdmin` for a module of operations, which is loaded only when a command runs. */
export function usingOperations<Operations>(
  load: () => Promise<Operations>,
): (work: (operations: Operations, admin: Admin, app: Host) => Promise<Output>) => Promise<Output> {
  return (work) => withAdmin(async (admin, app) => await work(await load(), admin, app));
}

export function listed<T>(page: PageOf<T>, show: (items: T[]) => string, ifEmpty: string): Output {
  if (page.items.length === 0 && !page.cursor) return { json: page, text: "", note: ifEmpty };
  return { json: page, text: show(page.items), note: page.cursor && `For more, add --cursor=${page.cursor}` };
}

export async function everyPage<T>(
  list: (input: object) => Promise<PageOf<T>>,
  cursor?: string,
): Promise<PageOf<T>> {
  const page = await list({ limit: 500, cursor });
  return { items: [...page.items, ...page.cursor ? (await everyPage(list, page.cursor)).items : []] };
}
