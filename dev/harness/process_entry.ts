/** The real server as a process of its own, on a clock that follows the test's. */
import { flushLog } from "../../common/log.ts";
import { readSettings } from "../../common/settings.ts";
import { loadTools } from "../../server/catalogue/load.ts";
import { runServer } from "../../server/run.ts";
import { FollowingClock } from "./clock.ts";

const [transport, clockFile = ""] = Deno.args;
const clock = new FollowingClock(clockFile);
await runServer(
  transport === "stdio" ? "stdio" : "http",
  readSettings(Deno.env.toObject()),
  await loadTools(),
  { clock },
);
flushLog();
Deno.exit(0);
