import { z } from "zod";

export const assetId = z.string().trim().regex(/^\S.{0,99}$/, "must be an asset's id");
export const assetName = z.string().max(200);
export const tags = z.array(z.string().max(50)).max(20);
