import { setTimeout as delay } from "node:timers/promises";
import type { Launch } from "../harness/client.ts";
import { launch } from "../harness/process.ts";
import type { World } from "../harness/world.ts";

const START_ATTEMPTS = 30;

/** Starts the run's server, and starts it again as a supervisor would, since the database may be failing. */
export async function supervise<T>(
  { folder, env }: World,
  role: "http" | "stdio",
  seed: string,
  start: (launch: Launch) => Promise<T>,
): Promise<T> {
  for (let attempt = 1;; attempt++) {
    try {
      return await start(launch("dev/soak/server.ts", [role, folder, `${seed} ${attempt}`], env));
    } catch (error) {
      if (attempt === START_ATTEMPTS) throw error;
      await delay(200);
    }
  }
}
