import { z } from "zod";
import type { ErrorCode } from "../../common/error_codes.ts";
import { Failure, type FailureOptions, Refusal, UnknownOutcome } from "../../common/errors.ts";
import { type Model, modelsThat, type Platform, type Region } from "./models.ts";

/**
 * What a refusal says about the key: `rejected` needs the owner, `quota` needs money or a raised cap,
 * `throttled` passes by itself, and `model` spares the key for other models.
 */
export type KeyProblem = "rejected" | "quota" | "throttled" | "model";

/** A refusal by Ark. Nothing was made or billed. */
export class ArkRefusal extends Refusal {
  override name = "ArkRefusal";

  constructor(code: ErrorCode, message: string, readonly keyProblem?: KeyProblem, options?: FailureOptions) {
    super(code, message, options);
  }
}

export const arkError = z.object({ code: z.string().min(1), message: z.string().catch("") });
export type ArkError = z.infer<typeof arkError>;

export interface ErrorContext {
  platform: Platform;
  key: string;
  model?: Model;
  /** The model describes images, so the owner chooses it and not the caller. */
  vision?: boolean;
  /** Whether the request is billed when it succeeds. */
  paid: boolean;
}

interface Rule {
  codes: RegExp;
  code: ErrorCode;
  keyProblem?: KeyProblem;
  retryable?: boolean;
  say: (context: ErrorContext, error: ArkError) => string;
}

const REGION_NAMES: Record<Region, string> = { china: "Volcengine (China)", byteplus: "BytePlus" };
const MODERATION_REASONS = new Map([
  ["PolicyViolation", " as possibly copyrighted"],
  ["PrivacyInformation", " as showing a real person"],
  ["DeepFake", " as a possibly forged document"],
]);

/** Ark's own words, less the keys, signed links and account numbers that they may quote. */
function quote({ key }: ErrorContext, { message }: ArkError): string {
  return message.replaceAll(key, "[key]").slice(0, 2000).replace(/\s*Request id:.*$/is, "")
    .replace(/(https?:\/\/|data:)\S+/g, "[link]").replace(/(account\W{0,3})\d+/gi, "$1[number]")
    .replace(/\d{10,}/g, "[number]").slice(0, 300).replace(/[.\s]*$/, "");
}

function moderated(_context: ErrorContext, { code }: ArkError): string {
  const reason = MODERATION_REASONS.get(code.split(".")[1] ?? "") ?? "";
  const [what, next] = code.startsWith("Output")
    ? ["the finished image", "Reword the prompt, or try again"]
    : code.startsWith("InputImage")
    ? ["an input image", "Use another image"]
    : ["the prompt", "Reword it"];
  return `Ark's moderation refused ${what}${reason}, at no charge. ${next}.`;
}

function modelName({ model }: ErrorContext): string {
  return model ? `the model ${model.id}` : "this request";
}

function anotherModel({ vision, platform, model }: ErrorContext): string {
  if (vision) return "The server's owner can name another in ARK_VISION_MODEL.";
  const others = modelsThat(platform, (family) => family !== model?.family);
  return others ? `Set model to one of: ${others}.` : "See get_models for the others.";
}

function notFound(context: ErrorContext): string {
  const { model, platform: { region } } = context;
  const problem = model?.family?.retiredIn === region
    ? `Seedream ${model.family.name} (${model.id}) has been retired on ${REGION_NAMES[region]}.`
    : `${REGION_NAMES[region]} does not know ${
      modelName(context)
    }: it is misspelt, retired, or an id of the other region.`;
  return `${problem} ${anotherModel(context)}`;
}

const THROTTLED: Rule = {
  codes: /RateLimitExceeded|^(InflightBatchsizeExceeded|RequestBurstTooFast|ServerOverloaded)/,
  code: "rate_limited",
  keyProblem: "throttled",
  retryable: true,
  say: () => "Ark is limiting requests, and charged nothing for this one. Try again in a minute.",
};

const KEY_REJECTED: Rule = {
  codes: /^AuthenticationError/,
  code: "provider_key_rejected",
  keyProblem: "rejected",
  say: ({ platform: { region } }) =>
    `${REGION_NAMES[region]} rejected the server's Ark key: it is wrong, or from another region. ` +
    "The owner should check the key, and that ARK_BASE_URL names the region that issued it " +
    "(and ends in /api/plan/v3 only for a subscription plan's key).",
};

const RULES: Rule[] = [
  THROTTLED,
  KEY_REJECTED,
  { codes: /SensitiveContentDetected/, code: "content_refused", say: moderated },
  {
    codes: /^(MissingParameter|InvalidParameter|InvalidImageURL|BadRequest)/,
    code: "upstream_refused",
    say: (context, error) =>
      `Ark refused the request at no charge (${
        quote(context, error) || error.code
      }). Correct it and call again.`,
  },
  {
    codes: /^InvalidAccountStatus/,
    code: "account_blocked",
    keyProblem: "rejected",
    say: () => "The Ark account is blocked. Its owner should contact the provider's support.",
  },
  {
    codes: /^(AccountOverdueError|OperationDenied\.ServiceOverdue)/,
    code: "provider_quota_exhausted",
    keyProblem: "quota",
    say: () => "The Ark account has an unpaid balance. Its owner should top it up in the Ark console.",
  },
  {
    codes: /^SetLimitExceeded/,
    code: "provider_quota_exhausted",
    keyProblem: "model",
    say: (context) =>
      `The Ark account reached the usage cap for ${
        modelName(context)
      } (Safe Experience Mode). Its owner should ` +
      `raise it in the Ark console. ${anotherModel(context)}`,
  },
  {
    codes: /^QuotaExceeded/,
    code: "provider_quota_exhausted",
    keyProblem: "quota",
    say: () =>
      "The Ark account's trial or plan quota is used up. Its owner should add more in the Ark console.",
  },
  {
    codes: /^(ModelNotOpen|OperationDenied\.ServiceNotOpen)/,
    code: "model_not_activated",
    keyProblem: "model",
    say: (context) =>
      `The Ark account has not activated ${modelName(context)}. Its owner should activate it in the Ark ` +
      `console. ${anotherModel(context)}`,
  },
  {
    codes: /^(AccessDenied|OperationDenied|UnsupportedModel)/,
    code: "model_not_allowed",
    keyProblem: "model",
    say: (context) =>
      `The Ark key's permissions or plan do not cover ${modelName(context)}. ${anotherModel(context)}`,
  },
  {
    codes: /^InvalidEndpointOrModel\.ModelIDAccessDisabled/,
    code: "model_needs_endpoint",
    keyProblem: "model",
    say: ({ vision }) =>
      "This Ark account calls models only by endpoint. " +
      `Set ${vision ? "ARK_VISION_MODEL" : "model"} to an ep-… id from the Ark console.`,
  },
  { codes: /^InvalidEndpointOrModel/, code: "model_not_found", keyProblem: "model", say: notFound },
  {
    codes: /^InvalidEndpoint/,
    code: "endpoint_closed",
    say: () => "That Ark endpoint is stopped. Start it in the Ark console, or choose another model.",
  },
  {
    codes: /^InternalServiceError/,
    code: "upstream_error",
    retryable: true,
    say: () => "Ark had an internal error, and charged nothing for it. Try again shortly.",
  },
];

const BY_STATUS = new Map([[401, KEY_REJECTED], [429, THROTTLED]]);

/** A failure that Ark stated: in a reply's body, in a stream, or for one image of a set. */
export function refusal(context: ErrorContext, error: ArkError, options: FailureOptions = {}): ArkRefusal {
  const rule = RULES.find(({ codes }) => codes.test(error.code)) ?? BY_STATUS.get(options.status ?? 0);
  if (!rule) {
    const detail = quote(context, { ...error, message: `${error.code} ${error.message}` });
    const message = `Ark refused the request at no charge (${detail}). If it persists, check ARK_BASE_URL.`;
    return new ArkRefusal("upstream_refused", message, undefined, options);
  }
  const { code, keyProblem, retryable, say } = rule;
  return new ArkRefusal(code, say(context, error), keyProblem, { ...options, retryable });
}

/** Once a set has begun, a refusal stands: sending the request again would pay for its start twice. */
export function finalRefusal(context: ErrorContext, error: ArkError): Refusal {
  const { code, message } = refusal(context, error);
  return new Refusal(code, message);
}

export function seriesShort(): Refusal {
  return new Refusal("series_short", "The model ended the series before this image, at no charge.");
}

/** A reply that is no success. Only a 4xx, or a 500 with Ark's own code, shows that nothing was billed. */
export function replyFailure(
  context: ErrorContext,
  status: number,
  body: unknown,
  retryAfterMs?: number,
): Failure {
  const error = z.object({ error: arkError }).safeParse(body).data?.error;
  if (error && status <= 500) return refusal(context, error, { status, retryAfterMs });
  if (status >= 300 && status < 500) {
    return refusal(context, { code: `HTTP ${status}`, message: "" }, { status, retryAfterMs });
  }
  const problem = status < 300 ? "Ark's reply could not be read" : `Ark's gateway answered HTTP ${status}`;
  return context.paid
    ? new UnknownOutcome(`${problem}, so the request may or may not have taken effect.`, { status })
    : new Failure("upstream_error", `${problem}. Try again shortly.`, { status, retryable: true });
}
