/**
 * Decodes one HEIC file, which `sharp` is built without a codec for. It has a thread to itself because the decoder
 * blocks for seconds, never gives its memory back, and prints its complaints to stdout, which is the stdio transport.
 */
import { parentPort, workerData } from "node:worker_threads";
import decode from "heic-decode";

globalThis.console.log = () => {};
const { width, height, data } = await decode({ buffer: workerData });
const pixels = new Uint8Array(data.buffer);
parentPort?.postMessage(
  { width, height, data: pixels },
  pixels.buffer instanceof ArrayBuffer ? [pixels.buffer] : [],
);
