import { settingsSchema } from "../../common/settings.ts";
import { NAME, VERSION } from "../../server/version.ts";

export const DESCRIPTION =
  "Run Dreambooth Studio photobooths, make PixelLab pixel art and generate Seedream images.";

/**
 * A package may be listed only by a registry's name or a download URL, and neither exists. Nor does a hosted
 * address, so the one remote is whichever host its user runs.
 */
export function registryManifest(): string {
  const { PUBLIC_HOST } = settingsSchema.shape;
  const manifest = {
    $schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
    name: `com.example/${NAME}`,
    title: "Atelier",
    description: DESCRIPTION,
    version: VERSION,
    remotes: [{
      type: "streamable-http",
      url: "https://{PUBLIC_HOST}/mcp",
      variables: { PUBLIC_HOST: { description: PUBLIC_HOST.description, isRequired: true } },
      headers: [{
        name: "X-Api-Key",
        description: "An access key from the server's owner. PixelLab and Seedream tools need one.",
        isSecret: true,
      }],
    }],
  };
  return JSON.stringify(manifest, null, 2) + "\n";
}
