import "./styles.css";
import { applyDocumentTheme } from "@openai/apps-sdk-ui/theme";
import { render } from "preact";
import type { ReactNode } from "react";
import type { z } from "zod";
import { Card, Header, Problem } from "./Card.tsx";
import { host, hostChanges } from "./host.ts";
import { locale, say } from "./language.ts";
import { connectOpenAiHost } from "./openai_host.ts";
import { isUncertain } from "./outcome.ts";
import { connectStandardHost } from "./standard_host.ts";
import { common } from "./words.ts";

function Waiting(): ReactNode {
  return (
    <Card>
      <div role="status" className="flex items-center gap-3 text-sm text-secondary">
        <div className="size-10 rounded-xl skeleton" />
        {say(common.waiting)}
      </div>
    </Card>
  );
}

/**
 * Starts a card: joins the host, and shows `View` once a result that fits `schema` has come. The tools of a
 * `readOnly` card change nothing, so their failures leave no doubt.
 */
export function mount<T>(
  schema: z.ZodType<T>,
  View: (props: { data: T }) => ReactNode,
  { readOnly = false } = {},
): void {
  function content(): ReactNode {
    const { result, cancelled } = host;
    const mayHaveActed = !readOnly && !host.readOnly;
    // Cancelling a call does not undo what it had started.
    if (!result) return cancelled ? <Problem unknown={mayHaveActed} /> : <Waiting />;
    if (!result.ok) {
      return (
        <Problem unknown={mayHaveActed && isUncertain(result)} code={result.code} message={result.message} />
      );
    }
    const parsed = schema.safeParse(result.data);
    // Keyed by content, so that a host which repeats the result does not restart the card.
    if (parsed.success) return <View key={JSON.stringify(parsed.data)} data={parsed.data} />;
    return (
      <Card>
        <Header title={say(common.seeChat)} />
      </Card>
    );
  }

  function draw(): void {
    applyDocumentTheme(host.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
    document.documentElement.lang = locale();
    document.body.style.backgroundColor = host.background ?? "";
    render(content(), document.getElementById("root") ?? document.body);
  }

  hostChanges.addEventListener("change", draw);
  connectOpenAiHost();
  draw();
  // A host with `window.openai` alone never answers the handshake.
  connectStandardHost().catch(() => {});
}
