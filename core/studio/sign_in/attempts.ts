/** One trip through Studio's consent page. It is sealed under its `state`, so any process can finish it, once. */
import { z } from "zod";
import type { StudioOAuth, StudioTokens } from "../../../clients/studio/oauth.ts";
import { attemptStore } from "../../accounts/sign_ins.ts";
import type { App } from "../../app.ts";
import { asFailure } from "../../failures.ts";
import { studioClient } from "../client.ts";
import { AccessLevel, type Problem } from "./outcomes.ts";

const Attempt = z.object({
  clientId: z.string(),
  redirectUri: z.string(),
  verifier: z.string(),
  state: z.string(),
  access: AccessLevel,
  /** What its starter needs to know when the browser is back. */
  purpose: z.unknown(),
});
export type Attempt<Purpose = unknown> = Omit<z.infer<typeof Attempt>, "purpose"> & { purpose: Purpose };

export async function studioOAuth(app: App): Promise<StudioOAuth> {
  const { StudioOAuth } = await import("../../../clients/studio/oauth.ts");
  return new StudioOAuth(studioClient(app));
}

/** Resolves to the address of Studio's consent page. */
export async function beginAttempt(
  app: App,
  { redirectUri, access, purpose }: Pick<Attempt, "redirectUri" | "access" | "purpose">,
): Promise<string> {
  const { url, ...authorization } = await (await studioOAuth(app)).authorize(redirectUri, access);
  await attemptStore(app, authorization.state, Attempt).write({ ...authorization, purpose });
  return url;
}

/** Uses up the attempt that a callback names. */
export async function takeAttempt<Purpose>(
  app: App,
  callback: URLSearchParams,
  schema: z.ZodType<Purpose>,
): Promise<Attempt<Purpose> | undefined> {
  const store = attemptStore(app, callback.get("state") ?? "", Attempt);
  if (!await store.read()) return undefined;
  return await store.exclusively(async () => {
    const attempt = await store.read();
    const purpose = schema.safeParse(attempt?.purpose);
    if (!attempt || !purpose.success) return undefined;
    await store.write(undefined);
    return { ...attempt, purpose: purpose.data };
  });
}

/** A grant of less than was asked for has both tokens and a problem. */
export async function redeemAttempt(
  app: App,
  attempt: Attempt,
  callback: URLSearchParams,
): Promise<{ tokens?: StudioTokens; problem?: Problem }> {
  if (callback.get("error") === "access_denied") return { problem: { reason: "declined" } };
  try {
    const tokens = await (await studioOAuth(app)).exchange(attempt, callback);
    return attempt.access === "write" && !tokens.canWrite
      ? { tokens, problem: { reason: "read_only" } }
      : { tokens };
  } catch (error) {
    return { problem: { reason: "studio_failed", detail: asFailure(app, error).message } };
  }
}
