import assert from "node:assert/strict";
import { OUTSIDE_CONFIG } from "../../dev/harness/outside.ts";
import { baseEnv } from "../../dev/harness/process.ts";
import { startWorld } from "../../dev/harness/world.ts";

const SCENARIOS = {
  "2025-11-25": [
    "server-initialize",
    "server-session-lifecycle",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "dns-rebinding-protection",
  ],
  "2026-07-28": ["tools-list", "caching", "http-header-validation", "sep-2164-resource-not-found"],
};

for (const [version, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    Deno.test(`conformance: ${scenario} at ${version}`, async () => {
      await using world = await startWorld();
      // That scenario calls the first tool in the list, and has no credential.
      const server = scenario === "http-header-validation"
        ? await world.start({}, "search_docs")
        : world.server;
      const suite = ["run", "-A", OUTSIDE_CONFIG, "@modelcontextprotocol/conformance", "server"];
      const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
        args: [
          ...suite,
          "--url",
          `${server.url}/mcp`,
          "--scenario",
          scenario,
          "--spec-version",
          version,
        ],
        cwd: world.folder,
        env: baseEnv(),
      }).output();
      const report = new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
      assert.ok(success, report);
      assert.match(report, /Passed: ([1-9]\d*)\/\1, 0 failed/);
    });
  }
}
