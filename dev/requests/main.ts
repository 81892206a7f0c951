/** Can a model choose the right calls from the tool list alone? `write` sets the questions, `score` marks them. */
import { readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { readSettings } from "../../common/settings.ts";
import { Catalogue } from "../../server/catalogue/catalogue.ts";
import { loadTools } from "../../server/catalogue/load.ts";
import { print } from "../harness/print.ts";
import { call, type LabelledRequest, readRequests, SETS } from "./requests.ts";
import { faultOf } from "./score.ts";

const TASK =
  "You are an assistant connected over stdio to the server below, and signed in. Each request opens a " +
  "new conversation, and its ids are real. Give the call or calls that you would make first, before seeing any " +
  'result, with their arguments. Answer with one JSON object: {"<request id>": [{"tool": "...", "arguments": {}}]}.';

const { whole } = new Catalogue(await loadTools(), readSettings({}));

function write(requests: LabelledRequest[], file: string): void {
  const tools = whole.tools.map(({ name, description, inputSchema }) =>
    JSON.stringify({ name, description, inputSchema })
  );
  const asked = requests.map(({ id, request }) => `${id}: ${request}`);
  const parts = [TASK, "# Instructions", whole.instructions, "# Tools", ...tools, "# Requests", ...asked];
  writeFileSync(file, parts.join("\n\n") + "\n");
}

function score(requests: LabelledRequest[], file: string): void {
  const answers = z.record(z.string(), z.array(call)).parse(JSON.parse(readFileSync(file, "utf8")));
  const misses = requests.flatMap((request) => {
    const answer = answers[request.id] ?? [];
    const fault = faultOf(whole, request, answer);
    if (!fault) return [];
    const right = request.right.map((calls) => JSON.stringify(calls)).join(" or ");
    return `${request.id}: ${request.request}\n  ${fault}\n  given ${
      JSON.stringify(answer)
    }\n  right ${right}`;
  });
  print([...misses, `${requests.length - misses.length} of ${requests.length} right`].join("\n"));
}

const args = z.tuple([z.enum(["write", "score"]), z.enum(SETS), z.string()]).safeParse(Deno.args);
if (!args.success) {
  print(`Usage: deno task requests <write|score> <${SETS.join("|")}> <file>`);
  Deno.exit(2);
}
const [command, set, file] = args.data;
if (command === "write") write(readRequests(set), file);
else score(readRequests(set), file);
