import type { Toolset } from "../_toolset.ts";

const toolset: Toolset = { name: "seedream", instructions: "", jobs: [] };

export default toolset;
