import type { ErrorCode } from "./error_codes.ts";
import { isRecord } from "./json.ts";

export interface FailureOptions {
  /** The upstream's HTTP status, when one was the cause. */
  status?: number;
  /** Trying again is safe and may work. Never set on a write whose outcome is unknown. */
  retryable?: boolean;
  retryAfterMs?: number;
  cause?: unknown;
}

/** An expected failure: a stable code, and one sentence for the caller that names the next step. */
export class Failure extends Error {
  override name = "Failure";
  readonly status?: number;
  readonly retryable: boolean;
  readonly retryAfterMs?: number;

  constructor(readonly code: ErrorCode, message: string, options: FailureOptions = {}) {
    super(message, { cause: options.cause });
    this.status = options.status;
    this.retryable = options.retryable ?? false;
    this.retryAfterMs = options.retryAfterMs;
  }
}

/** The request may have reached the upstream and taken effect, so a paid one must not be sent again. */
export class UnknownOutcome extends Failure {
  override name = "UnknownOutcome";

  constructor(message: string, options: Pick<FailureOptions, "status" | "cause"> = {}) {
    super("outcome_unknown", message, options);
  }
}

/**
 * The one proof that a request cost nothing: the upstream said that it turned it down, or was never reached. Only
 * a client throws it. After any other error, a paid request counts as billed.
 */
export class Refusal extends Failure {
  override name = "Refusal";
}

/** No connection was made, so nothing was sent. */
export class Unreachable extends Refusal {
  override name = "Unreachable";

  constructor(message: string) {
    super("upstream_unreachable", message, { retryable: true });
  }
}

/** The database or the file store failed. A write that ends in this may have landed all the same. */
export class StorageFailure extends Failure {
  override name = "StorageFailure";

  constructor(
    code: "database_busy" | "database_unavailable" | "storage_failed",
    message: string,
    cause?: unknown,
  ) {
    super(code, message, { retryable: true, cause });
  }
}

export type AuthProblem = "missing" | "rejected" | "scope";

/** The caller's own credential is the problem. Over HTTP this becomes a challenge, so the client signs in. */
export class AuthFailure extends Refusal {
  override name = "AuthFailure";

  constructor(readonly realm: "studio" | "access-key", readonly problem: AuthProblem, message: string) {
    super(problem === "scope" ? "insufficient_scope" : "unauthorized", message, {
      status: problem === "scope" ? 403 : 401,
    });
  }
}

export function invalidArgument(message: string): Failure {
  return new Failure("invalid_arguments", message);
}

/** The system's, a driver's or S3's code for what went wrong. */
export function codeOf(error: unknown): string | undefined {
  return isRecord(error) && typeof error.code === "string" ? error.code : undefined;
}

/** For `catch`: gives a `Failure` as a value, and throws anything else again. */
export function expectedFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  throw error;
}
