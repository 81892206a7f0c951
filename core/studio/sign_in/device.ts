/** Sign-in by link, for reading. Whichever call comes next collects the token, on any process. */
import { z } from "zod";
import { LINK_LIFETIME_MS, pollDeviceFlow, startDeviceFlow } from "../../../clients/studio/device_flow.ts";
import { SECOND, sleep } from "../../../common/clock.ts";
import { memoryStore, sessionStore, type SignInStore } from "../../accounts/sign_ins.ts";
import { type App, service } from "../../app.ts";
import type { Principal } from "../../context.ts";
import { studioClient } from "../client.ts";
import { desktopConnection } from "./connection.ts";

const LAST_LOOK_MS = LINK_LIFETIME_MS - 15 * SECOND;

const Waiting = z.object({
  phase: z.literal("waiting"),
  state: z.string(),
  authUrl: z.string(),
  startedAt: z.number(),
});
const DeviceState = z.discriminatedUnion("phase", [
  Waiting,
  z.object({ phase: z.literal("connected"), token: z.string(), email: z.string().optional() }),
  z.object({ phase: z.literal("expired"), reason: z.literal("ended").optional() }),
]);
type DeviceState = z.infer<typeof DeviceState>;

class DeviceSignIn {
  constructor(private app: App, private store: SignInStore<DeviceState>) {}

  /** Asks Studio first if a link is waiting for approval. */
  async current(): Promise<DeviceState | undefined> {
    const state = await this.store.read();
    return state?.phase === "waiting" ? await this.store.exclusively(() => this.#collect()) : state;
  }

  /** A new link, unless one is waiting already or has just been approved. */
  begin(): Promise<Exclude<DeviceState, { phase: "expired" }>> {
    return this.store.exclusively(async () => {
      const state = await this.store.read();
      if (state && state.phase !== "expired") return state;
      const startedAt = this.app.clock.now();
      const waiting = {
        phase: "waiting" as const,
        startedAt,
        ...await startDeviceFlow(studioClient(this.app)),
      };
      await this.store.write(waiting);
      this.#lookBeforeExpiry();
      return waiting;
    });
  }

  rejected(token: string): Promise<void> {
    return this.store.exclusively(async () => {
      const state = await this.store.read();
      if (state?.phase === "connected" && state.token === token) {
        await this.store.write({ phase: "expired", reason: "ended" });
      }
    });
  }

  /** Resolves to what there was. */
  async forget(): Promise<DeviceState | undefined> {
    if (!await this.store.read()) return undefined;
    return await this.store.exclusively(async () => {
      const state = await this.store.read();
      await this.store.write(undefined);
      return state;
    });
  }

  async #collect(): Promise<DeviceState | undefined> {
    const state = await this.store.read();
    if (state?.phase !== "waiting") return state;
    const answer = await pollDeviceFlow(studioClient(this.app), state.state);
    if (answer.status === "pending" && this.app.clock.now() < state.startedAt + LINK_LIFETIME_MS) {
      return state;
    }
    const next: DeviceState = answer.status === "completed"
      ? { phase: "connected", token: answer.token, email: answer.email }
      : { phase: "expired" };
    // Another app may have disconnected while Studio was being asked.
    if (!await this.store.read()) return undefined;
    await this.store.write(next);
    return next;
  }

  /** Studio drops an approval with its link, so someone who approves and returns later would have to start again. */
  #lookBeforeExpiry(): void {
    const { app } = this;
    app.background("studio_sign_in", async () => {
      await sleep(app.clock, LAST_LOOK_MS, app.closing);
      if (!app.closing.aborted) await this.current();
    });
  }
}

/** Studio cannot revoke this token, so it stays in memory. A connect or disconnect in any desktop app ends it. */
function desktopStore(app: App): SignInStore<DeviceState> {
  const memory = memoryStore<DeviceState>();
  const connection = desktopConnection(app);
  let known: string | undefined;
  return {
    ...memory,
    async read() {
      const { generation = known } = await connection.status();
      if (generation !== known) {
        known = generation;
        await memory.write(undefined);
      }
      return await memory.read();
    },
  };
}

const localSignIn = service((app) => new DeviceSignIn(app, desktopStore(app)));

/** `undefined` for a caller with no session, which a sign-in could not be tied to. */
export function deviceSignIn(
  app: App,
  { local, sessionId }: Pick<Principal, "local" | "sessionId">,
): DeviceSignIn | undefined {
  if (local) return localSignIn(app);
  if (!sessionId || app.notReady) return undefined;
  return new DeviceSignIn(app, sessionStore(app, sessionId, DeviceState));
}
