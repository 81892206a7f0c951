/** Spans through Deno's own OpenTelemetry. With that off, nothing here loads or runs. */
import type { Span, Tracer } from "@opentelemetry/api";
import type { LogFields } from "../common/log.ts";
import { NAME, VERSION } from "./version.ts";

/** Takes a tool call's log line, which holds no secret. */
export type Report = (line: LogFields & { tool: string; outcome: string }) => void;

/** Where Deno registers itself when telemetry is on, whether OTEL_DENO or Deploy turned it on. */
const REGISTRY = Symbol.for("opentelemetry.js.api.1");
const STATUS_ERROR = 2;

let tracer: Tracer | undefined;
let started: Promise<void> | undefined;

/** Takes the query, fragment and password out of every URL in `text`, and any access key pasted into a path. */
function redactUrls(text: string): string {
  return text.replace(/[?#]\S+/g, "?REDACTED").replace(/(?<=:\/\/)[^\s/]*@/g, "")
    .replace(/plmcp_[\w.-]+/g, "REDACTED");
}

/**
 * Deno records the whole URL of every request that it serves or sends, and again in the error of one that
 * fails. Queries hold session ids, signatures, OAuth codes and Studio's device state. There is no setting or
 * span processor, and setting an attribute again only adds a second copy. So the class that all spans share is
 * made to redact as it is written to.
 */
function redactAllSpans(sample: Span): void {
  const spans: Span = Object.getPrototypeOf(sample);
  const { setAttribute, setStatus } = spans;
  spans.setAttribute = function (name, value) {
    if (typeof value !== "string") return setAttribute.call(this, name, value);
    return setAttribute.call(this, name, name === "url.query" ? value && "REDACTED" : redactUrls(value));
  };
  spans.setStatus = function ({ code, message }) {
    return setStatus.call(this, { code, message: message && redactUrls(message) });
  };
}

/** Must finish before the first request is served or sent. */
export function startTelemetry(): Promise<void> | undefined {
  if (!(REGISTRY in globalThis)) return undefined;
  return started ??= import("@opentelemetry/api").then(({ trace }) => {
    tracer = trace.getTracer(NAME, VERSION);
    // Never ended, so never exported.
    redactAllSpans(tracer.startSpan("sample"));
  });
}

function describe(span: Span): Report {
  return ({ tool, outcome, ...fields }) => {
    span.updateName(`tools/call ${tool}`);
    span.setAttribute("mcp.method.name", "tools/call").setAttribute("gen_ai.tool.name", tool);
    for (const [name, value] of Object.entries(fields)) {
      if (value !== undefined) span.setAttribute(`atelier.${name}`, value);
    }
    if (outcome !== "ok") span.setAttribute("error.type", outcome).setStatus({ code: STATUS_ERROR });
  };
}

/** Runs a tool call in a span, under which its upstream requests appear. */
export function traceToolCall<T>(call: (report?: Report) => Promise<T>): Promise<T> {
  if (!tracer) return call();
  return tracer.startActiveSpan("tools/call", (span) => call(describe(span)).finally(() => span.end()));
}
