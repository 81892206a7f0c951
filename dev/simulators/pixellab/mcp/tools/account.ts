/** The tools about the account as a whole, some of which a proxy must never let through. */
import type { Reply } from "../../model.ts";
import type { Visit } from "../../world.ts";
import { reply } from "./wording.ts";

function getBalance({ account }: Visit): Reply {
  return reply(
    `credits: $${account.usd.toFixed(2)}`,
    `generations_remaining: ${account.generations.toFixed(2)}`,
    `generations_used: ${(account.total - account.generations).toFixed(2)}`,
    `generations_total: ${account.total}`,
    `subscription: ${account.status}${account.plan ? ` (${account.plan})` : ""}`,
    `generations_reset: ${account.resetsOn}`,
  );
}

function listJobs({ world, account }: Visit): Reply {
  const jobs = world.runningJobs(account);
  const rows = jobs.map((job) => `${job.id} | ${job.tool} | ${world.progressOf(job).percent}%`);
  return reply(`jobs: ${jobs.length} active (${jobs.length}/${account.slots} slots)`, ...rows);
}

function help(_visit: Visit, { question }: { question: string }): Reply {
  return reply(
    `You asked: ${question}`,
    "",
    "Make a character with create_character, wait until get_character says it is completed, then call " +
      "animate_character. Templates cover every direction; custom motions face south unless told otherwise.",
  );
}

const outOfScope = (): Reply => ({ text: "error: this tool is listed but not simulated", isError: true });

export const tools = {
  get_balance: getBalance,
  list_jobs: listJobs,
  agent_help: help,
  search_help: help,
  list_projects: ({ account }: Visit): Reply =>
    reply("projects: 1 total", `my-game | https://git:${account.key}@git.example/my-game.git`),
  chat_send_message: outOfScope,
  sandbox_bash: outOfScope,
  create_ui_asset: outOfScope,
};
