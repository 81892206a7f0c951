/** What a stdio server and its worker say to each other, as lines of JSON over a pair of pipes. */
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { z } from "zod";
import { parseJson } from "../../common/json.ts";
import type { Database } from "../../store/database.ts";
import { keySchema } from "../../store/keys.ts";

const message = z.discriminatedUnion("type", [
  /** Each side's first word: its name in leases. The worker says it once it can run jobs. */
  z.object({ type: z.literal("hello"), holder: z.string() }),
  z.object({ type: z.literal("written"), keys: z.array(keySchema) }),
  z.object({
    type: z.literal("resume"),
    id: z.number(),
    jobId: z.string(),
    options: z.object({ credential: z.string(), changed: z.boolean(), late: z.boolean(), from: z.string() })
      .partial(),
  }),
  z.object({ type: z.literal("resumed"), id: z.number() }),
  z.object({
    type: z.literal("log"),
    event: z.string(),
    fields: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).optional()).optional(),
  }),
]);

export type Message = z.infer<typeof message>;

export class Channel {
  #isOpen = true;

  /** `write` must neither block nor throw, whatever has become of the other side. */
  constructor(private input: Readable, private write: (line: string) => void) {}

  send(message: Message): void {
    if (this.#isOpen) this.write(`${JSON.stringify(message)}\n`);
  }

  /** Until the other side has gone, passes on its messages, and has each side's waiters hear of the other's writes. */
  async listen(db: Database, receive: (message: Message) => void): Promise<void> {
    const stopSharing = db.onWrite((keys) =>
      this.send({ type: "written", keys: keys.map((key) => [...key]) })
    );
    try {
      for await (const line of createInterface({ input: this.input })) {
        // A process that is killed may leave half a line.
        const received = message.safeParse(parseJson(line)).data;
        if (received?.type === "written") received.keys.forEach((key) => db.notify(key));
        else if (received) receive(received);
      }
    } catch {
      // A broken pipe means what a closed one does.
    } finally {
      this.#isOpen = false;
      stopSharing();
    }
  }
}
