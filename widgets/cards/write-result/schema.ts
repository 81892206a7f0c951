import { z } from "zod";
import { maybe, text, url } from "../kit/fields.ts";

export const boothCopy = z.object({
  kind: z.literal("booth"),
  title: text,
  copiedFrom: maybe(z.object({ title: text })),
  dashboardUrl: url,
});
