import { StudioClient } from "../../clients/studio/client.ts";
import { service } from "../app.ts";

export const studioClient = service(({ settings, clock }) =>
  new StudioClient({ origin: settings.DREAMBOOTH_API_URL, clock })
);
