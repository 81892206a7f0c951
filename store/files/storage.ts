/** Where kept files live. A name is one path segment of our own making, never a caller's text. */
export interface FileStorage {
  /** Replaces any file of that name. A reader never sees half a file. */
  put(name: string, bytes: Uint8Array): Promise<void>;
  get(name: string): Promise<Uint8Array | undefined>;
  /** The caller must read the stream to its end, or cancel it. */
  open(name: string): Promise<ReadableStream<Uint8Array> | undefined>;
  /** Succeeds if the file is already gone. */
  delete(name: string): Promise<void>;
}

/** The data folder or a bucket. */
export interface LastingStorage extends FileStorage {
  list(): Promise<string[]>;
}

/** False for a path, a hidden file or a write that has not finished. */
export function isFileName(name: string): boolean {
  return /^[\w-][\w.-]*$/.test(name) && !name.endsWith(".part");
}
