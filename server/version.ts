import manifest from "../deno.json" with { type: "json" };

export const NAME = "atelier";
export const VERSION: string = manifest.version;
