import { App, type McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import { host, updateHost } from "./host.ts";
import { toOutcome } from "./outcome.ts";

async function accepted(reply: Promise<{ isError?: boolean }>): Promise<void> {
  if ((await reply).isError) throw new Error("The host declined.");
}

function applyContext({ theme, locale, styles, toolInfo }: McpUiHostContext): void {
  updateHost({
    theme,
    locale,
    background: styles?.variables?.["--color-background-primary"],
    readOnly: toolInfo?.tool.annotations?.readOnlyHint,
  });
}

/** Joins an MCP Apps host. Actions that `window.openai` has already provided stay as they are. */
export async function connectStandardHost(): Promise<void> {
  // The version is that of this handshake, not of the server.
  const app = new App({ name: "atelier-card", version: "1" });
  app.ontoolresult = (result) => updateHost({ result: toOutcome(result) });
  app.ontoolcancelled = () => updateHost({ cancelled: true });
  app.onhostcontextchanged = applyContext;
  app.onteardown = () => {
    updateHost({ tornDown: true });
    return {};
  };
  await app.connect();

  const offers = app.getHostCapabilities() ?? {};
  const context = app.getHostContext() ?? {};
  applyContext(context);
  updateHost({
    saved: host.saved ?? context.viewState,
    callTool: host.callTool ?? (offers.serverTools &&
      (async (name, args, signal) =>
        toOutcome(await app.callServerTool({ name, arguments: args }, { signal })))),
    // Tried even where it is not advertised, as some hosts do not; a refusal has a fallback.
    openLink: host.openLink ?? ((url) => accepted(app.openLink({ url }))),
    sendMessage: host.sendMessage ??
      ((text) => accepted(app.sendMessage({ role: "user", content: [{ type: "text", text }] }))),
    tellModel: (text) => app.updateModelContext({ content: [{ type: "text", text }] }),
    save: host.save ?? ((state) => app.setViewState(state)),
  });
}
