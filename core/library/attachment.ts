import { z } from "zod";

/** The one shape in which ChatGPT passes a file that the user attached. */
export const attachment = z.object({
  download_url: z.string(),
  file_id: z.string(),
  mime_type: z.string().optional(),
  file_name: z.string().optional(),
});
