export type Data = Record<string, unknown>;

export interface Sample {
  card: string;
  name: string;
  /** The tool whose output schema `data` fits. */
  tool: string;
  data?: Data;
  /** The result's `_meta.card`. */
  meta?: Data;
  /** Without a code, it is the host's own error. */
  failure?: { code?: string; message: string };
  /** What the card's own calls get, in turn; then they hang. Left out, the host offers no `callTool`. */
  replies?: Data[];
  saved?: Data;
}

export const jobId = "0b9f6c1e-5d0a-4c57-9a53-3f1d2e7c8a41";
export const following = { replies: [] };

export function samplesOf(
  card: string,
  tool: string,
): (name: string, data?: Data, more?: Partial<Sample>) => Sample {
  return (name, data, more) => ({ card, tool, name, data, ...more });
}

type Result = {
  content: { type: "text"; text: string }[];
  structuredContent?: Data;
  isError?: true;
  _meta?: Data;
};

export function resultOf(
  { data, meta, failure }: Pick<Sample, "data" | "meta" | "failure">,
): Result | undefined {
  if (!failure) return data && { content: [], structuredContent: data, _meta: meta && { card: meta } };
  const { code, message } = failure;
  return {
    isError: true,
    content: [{ type: "text", text: code ? `${code}: ${message}` : message }],
    _meta: { code },
  };
}
