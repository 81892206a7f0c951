/** How a REST route is declared. */
import { z } from "zod";
import type { Visit } from "../world.ts";

export interface Route {
  method: string;
  /** Below `/v2`. */
  path: string;
  /** The name in the ledger and for faults: that of the MCP tool which does the same, where there is one. */
  tool: string;
  /** Of the JSON body, or of the query for GET and DELETE. */
  schema: z.ZodType;
  status: number;
  handle(visit: Visit, input: unknown, params: Params): object;
}

/** Path parameters. One that the path does not have is empty. */
export interface Params {
  id: string;
  group: string;
  direction: string;
}

export const NO_INPUT = z.unknown();

/** `line` is as in `"POST /map-objects"`, with ` 202` after it if that is the status of success. */
export function route<Schema extends z.ZodType>(
  line: string,
  tool: string,
  schema: Schema,
  handle: (visit: Visit, input: z.output<Schema>, params: Params) => object,
): Route {
  const [method = "", path = "", status = "200"] = line.split(" ");
  return { method, path, tool, schema, status: Number(status), handle };
}
