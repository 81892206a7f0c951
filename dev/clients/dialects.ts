/** Just enough of three model APIs to be shown tools, call one, and read its result. */
import type { Args, Loose } from "../harness/client.ts";

export interface OfferedTool {
  name: string;
  namespace?: string;
}

/** What the model is given of a tool's result. */
export interface Seen {
  text: string;
  /** In base64. */
  pictures: string[];
}

export interface ToolCall extends OfferedTool {
  id: string;
  args: Args;
}

export interface Dialect {
  /** The path of a request for the model's next turn. */
  path: RegExp;
  tools(request: Loose): OfferedTool[];
  lastResult(request: Loose): Seen;
  /** The events of a turn that calls a tool, or else ends the conversation. */
  turn(call: ToolCall | undefined): Loose[];
}

const LAST_WORD = "Done.";

export const anthropic: Dialect = {
  path: /\/messages$/,
  tools: ({ tools = [] }) => tools,
  lastResult({ messages }) {
    const { content = [] } = messages.flatMap((message: Loose) => message.content)
      .findLast((block: Loose) => block.type === "tool_result") ?? {};
    if (typeof content === "string") return { text: content, pictures: [] };
    return {
      text: content.map((block: Loose) => block.text ?? "").join("\n"),
      pictures: content.flatMap((block: Loose) => block.type === "image" ? block.source.data : []),
    };
  },
  turn(call) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = call
      ? [
        { type: "tool_use", id: call.id, name: call.name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call.args) },
      ]
      : [{ type: "text", text: "" }, { type: "text_delta", text: LAST_WORD }];
    const id = `msg_${call?.id}`;
    return [
      {
        type: "message_start",
        message: { id, type: "message", role: "assistant", model: "scripted", content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

export const responses: Dialect = {
  path: /\/responses$/,
  tools: ({ tools = [] }) =>
    tools.flatMap((tool: Loose) =>
      tool.tools?.map(({ name }: Loose) => ({ name, namespace: tool.name })) ??
        { name: tool.name ?? tool.type }
    ),
  lastResult({ input }) {
    const { output = [] } = input.findLast((item: Loose) => item.type === "function_call_output") ?? {};
    if (typeof output === "string") return { text: output, pictures: [] };
    return {
      text: output.map((part: Loose) => part.text ?? "").join("\n"),
      pictures: output.flatMap((part: Loose) => part.image_url?.split(",")[1] ?? []),
    };
  },
  turn(call) {
    const item = call
      ? {
        type: "function_call",
        call_id: call.id,
        name: call.name,
        namespace: call.namespace,
        arguments: JSON.stringify(call.args),
      }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: LAST_WORD }] };
    const response = { id: `resp_${call?.id}` };
    return [
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      { type: "response.completed", response },
    ];
  },
};

export const gemini: Dialect = {
  path: /:streamGenerateContent$/,
  tools: ({ tools = [] }) => tools.flatMap((group: Loose) => group.functionDeclarations ?? []),
  lastResult({ contents }) {
    const { parts } = contents.at(-1);
    const { response = {}, parts: inner = [] } =
      parts.find((part: Loose) => part.functionResponse)?.functionResponse ?? {};
    return {
      text: response.output ?? response.error ?? "",
      pictures: [...parts, ...inner].flatMap((part) => part.inlineData?.data ?? []),
    };
  },
  turn(call) {
    const part = call ? { functionCall: { name: call.name, args: call.args } } : { text: LAST_WORD };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};
