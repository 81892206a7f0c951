import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Check, Copy } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useEffect, useRef, useState } from "react";

const CONFIRMED_MS = 2500;

export function Copyable({ label, text }: { label: string; text: string }): ReactNode {
  const [outcome, setOutcome] = useState<"copied" | "selected">();
  const block = useRef<HTMLPreElement>(null);
  useEffect(() => setOutcome(undefined), [text]);
  useEffect(() => {
    if (outcome !== "copied") return;
    const timer = setTimeout(() => setOutcome(undefined), CONFIRMED_MS);
    return () => clearTimeout(timer);
  }, [outcome]);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("copied");
    } catch {
      // Browsers withhold the clipboard from a page served over plain HTTP to another machine.
      if (block.current) getSelection()?.selectAllChildren(block.current);
      setOutcome("selected");
    }
  }
  return (
    <figure aria-label={label} className="rounded-xl border border-subtle bg-surface-secondary">
      <div className="flex items-center justify-between gap-2 ps-3.5 pe-1.5 pt-1.5">
        <span className="text-xs font-medium text-secondary">{label}</span>
        <span role="status" className={outcome === "selected" ? "ms-auto text-xs" : "sr-only"}>
          {outcome && (outcome === "copied" ? "Copied" : "Selected: press Ctrl+C or ⌘C")}
        </span>
        <Button color="secondary" variant="outline" size="sm" aria-label={`Copy ${label}`} onClick={copy}>
          {outcome === "copied" ? <Check aria-hidden="true" /> : <Copy aria-hidden="true" />}
          {outcome === "copied" ? "Copied" : "Copy"}
        </Button>
      </div>
      <pre
        ref={block}
        translate="no"
        className="px-3.5 pt-1 pb-3 font-mono text-xs leading-5 max-sm:break-all"
      >{text}</pre>
    </figure>
  );
}
