import { isRecord } from "../../common/json.ts";
import type { Endpoint } from "../../server/catalogue/catalogue.ts";
import type { Call, LabelledRequest } from "./requests.ts";

const LOOK_ALIKES = [["get_credits", "get_balance", "get_quota"], ["get_object", "get_map_object"]];

function matches(given: unknown, wanted: unknown): boolean {
  if (wanted === "*") return given !== undefined;
  if (wanted === null) return given === undefined || given === false;
  if (Array.isArray(wanted)) {
    return Array.isArray(given) && given.length === wanted.length &&
      wanted.every((item) => given.includes(item));
  }
  if (!isRecord(wanted)) return given === wanted;
  return isRecord(given) && Object.entries(wanted).every(([name, value]) => matches(given[name], value));
}

/** Why an answer is wrong, if it is. It may go on to calls that only read, or call a right tool again. */
export function faultOf(endpoint: Endpoint, { right }: LabelledRequest, answer: Call[]): string | undefined {
  const parsed: Call[] = [];
  for (const { tool, arguments: args } of answer) {
    const entry = endpoint.find(tool);
    if (!entry) return `${tool} is no tool`;
    try {
      parsed.push({ tool, arguments: entry.parseArguments(args) });
    } catch (error) {
      return `${tool} would refuse it: ${error instanceof Error ? error.message : error}`;
    }
  }
  const met = right.find((calls) => calls.every((wanted) => parsed.some((given) => matches(given, wanted))));
  if (!met) return "a right call is missing";
  // Otherwise an answer could pass by trying each of the tools that are easily confused.
  const guess = parsed.find(({ tool }) =>
    LOOK_ALIKES.some((group) => group.includes(tool) && met.some((wanted) => group.includes(wanted.tool))) &&
    !met.some((wanted) => wanted.tool === tool)
  );
  if (guess) return `${guess.tool} was taken for a tool like it`;
  const extra = parsed.find(({ tool }) =>
    !endpoint.find(tool)?.tool.hints.readOnly && !met.some((wanted) => wanted.tool === tool)
  );
  return extra && `${extra.tool} changes or spends, and was not asked for`;
}
