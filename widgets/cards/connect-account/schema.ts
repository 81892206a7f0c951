import { z } from "zod";
import { number, text, url } from "../kit/fields.ts";

export const invitation = z.object({
  status: z.enum(["already_connected", "use_client_sign_in", "awaiting_approval"]),
  email: text,
  access: text,
  authUrl: url,
  expiresInMinutes: number,
  createsAccountIfNeeded: z.boolean().optional().catch(undefined),
});

export const connection = z.object({ phase: z.string(), reason: text, email: text, access: text });

export type Invitation = z.infer<typeof invitation>;
export type Connection = z.infer<typeof connection>;
