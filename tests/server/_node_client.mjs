// A desktop client as most are built: the official SDK on Node. It orders three images, and closes when its stdin does.
import { once } from "node:events";
import process from "node:process";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "desktop", version: "1.0.0" });
await client.connect(new StdioClientTransport(JSON.parse(process.argv[2])));
client.callTool({ name: "generate_images", arguments: { prompt: "a lake", size: "1K", num_images: 3 } })
  .catch(() => {});
await once(process.stdin.resume(), "end");
await client.close();
