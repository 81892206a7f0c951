const TYPES = {
  400: "BadRequest",
  401: "Unauthorized",
  403: "Forbidden",
  404: "NotFound",
  429: "TooManyRequests",
  500: "InternalServerError",
} as const;

type Status = keyof typeof TYPES;
type Retry = "no" | "yes" | "once";

/** Ark's messages may quote the account; this one lets a test check that it is not passed on. */
export const ACCOUNT_NUMBER = "2100754321";
const ACCOUNT = `Your account ${ACCOUNT_NUMBER}`;

const ROWS = [
  [400, "MissingParameter", "no", "A required parameter is missing."],
  [400, "InvalidParameter", "no", "A parameter specified in the request is not valid."],
  [400, "InvalidParameter.UnsupportedParameter", "no", "The model does not support a parameter."],
  [400, "InvalidImageURL.EmptyURL", "no", "The image URL is empty."],
  [400, "InvalidImageURL.InvalidFormat", "no", "The image could not be parsed."],
  [400, "SensitiveContentDetected", "no", "The request may contain sensitive information."],
  [400, "InputTextSensitiveContentDetected", "no", "The input text may contain sensitive information."],
  [400, "InputTextSensitiveContentDetected.PolicyViolation", "no", "The input text may infringe copyright."],
  [400, "InputImageSensitiveContentDetected", "no", "The input image may contain sensitive information."],
  [400, "InputImageSensitiveContentDetected.PrivacyInformation", "no", "The input may show a real person."],
  [400, "OutputImageSensitiveContentDetected", "no", "The output image may contain sensitive information."],
  [400, "OutputImageSensitiveContentDetected.DeepFake", "no", "The output may show forged documents."],
  [400, "InvalidEndpoint.ClosedEndpoint", "no", "The endpoint is closed."],
  [401, "AuthenticationError", "no", "The API key in the request is missing or invalid."],
  [401, "InvalidAccountStatus", "no", `${ACCOUNT} is blocked.`],
  [403, "AccountOverdueError", "no", `${ACCOUNT} has an overdue balance.`],
  [403, "OperationDenied.ServiceOverdue", "no", "The operation is denied because a bill is overdue."],
  [403, "AccessDenied", "no", "You have no access to the requested resource."],
  [403, "OperationDenied.ServiceNotOpen", "no", "The model service is switched off."],
  [404, "InvalidEndpointOrModel.NotFound", "no", "The model or endpoint does not exist."],
  [404, "ModelNotOpen", "no", `${ACCOUNT} has not activated the model.`],
  [404, "InvalidEndpointOrModel.ModelIDAccessDisabled", "no", "Use an endpoint id, not a model id."],
  [404, "UnsupportedModel", "no", "The model is outside your plan."],
  [429, "ModelAccountIpmRateLimitExceeded", "yes", "The model's images-per-minute limit is exceeded."],
  [429, "ModelAccountRpmRateLimitExceeded", "yes", "The model's requests-per-minute limit is exceeded."],
  [429, "ModelAccountTpmRateLimitExceeded", "yes", "The model's tokens-per-minute limit is exceeded."],
  [429, "APIAccountRpmRateLimitExceeded", "yes", "The API's requests-per-minute limit is exceeded."],
  [429, "AccountRateLimitExceeded", "yes", "Requests are too frequent."],
  [429, "RateLimitExceeded.EndpointRPMExceeded", "yes", "The endpoint's request limit is exceeded."],
  [429, "InflightBatchsizeExceeded", "yes", "Too many requests are in flight."],
  [429, "RequestBurstTooFast", "yes", "Traffic grew too quickly."],
  [429, "ServerOverloaded", "yes", "The service is overloaded."],
  [429, "SetLimitExceeded", "no", `${ACCOUNT} has reached the limit set by Safe Experience Mode.`],
  [429, "QuotaExceeded", "no", `${ACCOUNT} has used up its quota.`],
  [500, "InternalServiceError", "once", "The service met an internal error."],
] as const satisfies [Status, string, Retry, string][];

export type ArkErrorCode = (typeof ROWS)[number][1];

export interface ArkErrorRow {
  code: ArkErrorCode;
  status: Status;
  /** Whether a client should send the request again. None of these errors is billed. */
  retry: Retry;
  message: string;
}

/** Every error code of Ark's image API, with one example of each dotted suffix. */
export const ARK_ERRORS: readonly ArkErrorRow[] = ROWS.map(([status, code, retry, message]) => ({
  status,
  code,
  retry,
  message,
}));

export class Refusal extends Error {
  readonly status: Status;
  retryAfter?: number;

  constructor(readonly code: ArkErrorCode, message?: string, readonly param = "") {
    const row = ARK_ERRORS.find((row) => row.code === code);
    if (!row) throw new TypeError(`Ark has no error code "${code}"`);
    super(message ?? row.message);
    this.status = row.status;
  }

  /** The form that an error takes inside a 200. */
  brief(requestId: string): { code: string; message: string } {
    return { code: this.code, message: `${this.message} Request id: ${requestId}` };
  }

  response(requestId: string): Response {
    const error = { ...this.brief(requestId), param: this.param, type: TYPES[this.status] };
    const headers = new Headers();
    if (this.retryAfter !== undefined) headers.set("retry-after", String(this.retryAfter));
    return Response.json({ error }, { status: this.status, headers });
  }
}

export function invalid(param: string, why: string): Refusal {
  const message = `The parameter \`${param}\` specified in the request is not valid: ${why}.`;
  return new Refusal("InvalidParameter", message, param);
}

export function missing(param: string): Refusal {
  return new Refusal("MissingParameter", `The request is missing the \`${param}\` parameter.`, param);
}

export function unsupported(param: string): Refusal {
  const message = `The parameter \`${param}\` is not supported by the current model.`;
  return new Refusal("InvalidParameter.UnsupportedParameter", message, param);
}
