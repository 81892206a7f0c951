import type { Toolset } from "../_toolset.ts";

const toolset: Toolset = { name: "studio", instructions: "", jobs: [] };

export default toolset;
