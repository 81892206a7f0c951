import type { Settings } from "../common/settings.ts";
import type { Toolset } from "./_toolset.ts";
import pixellab from "./pixellab/_toolset.ts";
import seedream from "./seedream/_toolset.ts";
import studio from "./studio/_toolset.ts";

export const TOOLSETS: Toolset[] = [studio, pixellab, seedream];

export function enabledToolsets(settings: Settings): Toolset[] {
  return TOOLSETS.filter(({ name }) => settings.ATELIER_TOOLSETS.includes(name));
}
