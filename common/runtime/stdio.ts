/** Standard input and output. Deno has Node's streams too, but its own start sooner and cost less for each line. */
import { on } from "node:events";
import { writeSync } from "node:fs";
import process from "node:process";
import { codeOf } from "../errors.ts";
import { IS_DENO } from "./deno.ts";

const FULL_PIPE_PAUSE_MS = 2;
const CHUNKS_READ_AHEAD = 16;

const encoder = new TextEncoder();

async function* nodeInput(): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (
    const [chunk] of on(process.stdin, "data", { close: ["end"], highWaterMark: CHUNKS_READ_AHEAD })
  ) {
    yield decoder.decode(chunk, { stream: true });
  }
  yield decoder.decode();
}

/** Standard input as text, piece by piece. */
export function inputText(): AsyncIterable<string> {
  return IS_DENO ? Deno.stdin.readable.pipeThrough(new TextDecoderStream()) : nodeInput();
}

/** Writes to standard output in order and without blocking. A reader that has gone is no error. */
export function outputWriter(): (text: string) => Promise<void> {
  if (IS_DENO) {
    const writer = Deno.stdout.writable.getWriter();
    return (text) => writer.write(encoder.encode(text)).catch(() => {});
  }
  process.stdout.on("error", () => {});
  return (text) => new Promise((resolve) => process.stdout.write(text, () => resolve()));
}

function writeSome(stream: "stdout" | "stderr", bytes: Uint8Array): number {
  // Deno's own also converts text for a Windows console.
  if (IS_DENO) return Deno[stream].writeSync(bytes);
  // Node's streams do that, and never hold back what is for a terminal.
  if (process[stream].isTTY) {
    process[stream].write(bytes);
    return bytes.length;
  }
  return writeSync(stream === "stdout" ? 1 : 2, bytes);
}

/** Returns once all of it is written, so that the process may exit. A reader that has gone is no error. */
export function writeAll(stream: "stdout" | "stderr", text: string): void {
  let bytes = encoder.encode(text);
  while (bytes.length > 0) {
    try {
      bytes = bytes.subarray(writeSome(stream, bytes));
    } catch (error) {
      const code = codeOf(error);
      // Windows reports a closed pipe as EOF.
      if (code === "EPIPE" || code === "EOF") return;
      if (code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FULL_PIPE_PAUSE_MS);
    }
  }
}
