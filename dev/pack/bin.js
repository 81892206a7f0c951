#!/usr/bin/env node
// The packed build's entry. It is not bundled, so that an older Node can read it and the cache covers all the rest.
// deno-lint-ignore-file no-process-global

if (Number.parseInt(process.versions.node) < 24) {
  process.stderr.write(`Atelier needs Node 24 or later, and this is Node ${process.versions.node}.\n`);
  process.exit(1);
}

// An `import` of one of Node's modules would load all that it defers.
const module = process.getBuiltinModule("node:module");
module.enableCompileCache();
// Node saves the cache as it exits, and many clients kill their server.
setTimeout(() => module.flushCompileCache(), 2000).unref();

import(process.argv[2] === "demo" ? "./demo.js" : "./main.js");
