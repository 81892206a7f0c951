import type { Toolset } from "../_toolset.ts";

const toolset: Toolset = { name: "pixellab", instructions: "", jobs: [] };

export default toolset;
