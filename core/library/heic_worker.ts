/**
 * Decodes one HEIC file, which `sharp` is built without a codec for. It has a thread to itself because the decoder
 * blocks for seconds, never gives its memory back, and prints its complaints to stdout, which is the stdio transport.
 */
import { parentPort, workerData } from "node:worker_threads";
import decode from "heic-decode";

globalThis.console.log = () => {};
const image = await decode({ buffer: workerData }).catch(() => undefined);
const buffer = image?.data.buffer;
if (image && buffer instanceof ArrayBuffer) {
  parentPort?.postMessage({ ...image, data: new Uint8Array(buffer) }, [buffer]);
} else parentPort?.postMessage(null);
