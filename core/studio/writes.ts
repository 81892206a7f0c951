import { UnknownOutcome } from "../../common/errors.ts";

/** For `catch` on a write that makes another each time: an unknown outcome says where to look. */
export function lookFirst(url: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof UnknownOutcome)) throw error;
    const message = `${error.message} Look at ${url} before trying again, or there may be two.`;
    throw new UnknownOutcome(message, { status: error.status });
  };
}
