import { BOOTH_ORIGIN, IMAGE_ORIGINS, StudioUrls } from "../../clients/studio/urls.ts";
import type { Toolset } from "../_toolset.ts";
import { boothJob } from "../../core/studio/jobs/booth.ts";
import { designJob } from "../../core/studio/jobs/design.ts";
import { frameJob } from "../../core/studio/jobs/frame.ts";
import { prompts } from "./_prompts.ts";
import { findSession, ownerOf } from "../../core/studio/session.ts";
import { desktopSignIn } from "../../core/studio/sign_in/desktop.ts";
import { deviceSignIn } from "../../core/studio/sign_in/device.ts";
import { revokeEndedConnections } from "../../core/studio/sign_in/ended.ts";

const toolset: Toolset = {
  name: "studio",
  instructions: "Dreambooth Studio runs photobooths, which it calls projects. Answer how-to questions from " +
    "search_docs, with no sign-in. Earnings come only from get_revenue_summary and cover the whole account; for one " +
    "booth give its session count, devices and dashboard link. The wallet is not revenue, credits are not money, " +
    "and currencies are never added. Drawing spends quota and nothing can be deleted, so create only what the " +
    "operator has agreed to, and never repeat a call whose outcome is unknown.",
  prompts,
  jobs: [frameJob, designJob, boothJob],
  linkOrigins: ({ DREAMBOOTH_API_URL }) => [new URL(DREAMBOOTH_API_URL).origin, BOOTH_ORIGIN],
  imageOrigins: ({ DREAMBOOTH_API_URL: origin }) =>
    new StudioUrls(origin).isLoopback ? [...IMAGE_ORIGINS, origin] : IMAGE_ORIGINS,
  async jobOwner(context) {
    const session = await findSession(context);
    return session && ownerOf(session);
  },
  async sweep(app) {
    // A worker ends with its jobs, and would take a waiting link's port with it.
    if (app.transport === "stdio" && !app.isWorker) await desktopSignIn(app).resume();
    await revokeEndedConnections(app);
  },
  async sessionEnded(app, sessionId) {
    await deviceSignIn(app, { local: false, sessionId })?.forget();
  },
};

export default toolset;
