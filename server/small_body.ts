import { readRequestBody } from "@modelcontextprotocol/server";
import { Failure, invalidArgument } from "../common/errors.ts";

/** The text of a form or an admin request. */
export async function readSmallBody(request: Request, maxKiB: number): Promise<string> {
  const body = await readRequestBody(request, maxKiB * 1024).catch(() => {
    throw invalidArgument("The body was cut off. Send it again.");
  });
  if (body.tooLarge) throw new Failure("too_large", `The body may be ${maxKiB} KiB at most.`);
  return body.text;
}
