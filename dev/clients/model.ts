/** A stand-in for a model's API. A script decides its calls, and sees only what the assistant passes on. */
import assert from "node:assert/strict";
import type { Args, Loose } from "../harness/client.ts";
import type { Dialect, Seen, ToolCall } from "./dialects.ts";

export type Script<Result> = AsyncGenerator<[tool: string, args: Args], Result, Seen>;

export class ScriptedModel<Result> {
  readonly url: string;
  /** The last request, for finding out why a run failed. */
  lastRequest?: Loose;
  /** The names of Atelier's tools, as the model was offered them. */
  offered: string[] = [];
  #server: Deno.HttpServer<Deno.NetAddr>;
  #calls = 0;
  #ending?: { result: Result } | { error: unknown };

  constructor(private dialect: Dialect, private script: Script<Result>) {
    this.#server = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      (request) => this.#answer(request),
    );
    this.url = `http://127.0.0.1:${this.#server.addr.port}`;
  }

  /** What the script returned. Throws if it failed or was not played to its end. */
  result(): Result {
    assert.ok(this.offered.length > 0, "The model was offered none of Atelier's tools");
    assert.ok(this.#ending, `The assistant stopped after ${this.#calls} calls`);
    if ("error" in this.#ending) throw this.#ending.error;
    return this.#ending.result;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#server.shutdown();
  }

  async #answer(request: Request): Promise<Response> {
    if (!this.dialect.path.test(new URL(request.url).pathname)) return Response.json({}, { status: 404 });
    const call = await this.#nextCall(await request.json()).catch((error: unknown) => {
      this.#ending = { error };
      return undefined;
    });
    const events = this.dialect.turn(call)
      .map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
  }

  async #nextCall(request: Loose): Promise<ToolCall | undefined> {
    const all = this.dialect.tools(request);
    // A request with no tools is a side task, such as a title for the conversation.
    if (all.length === 0 || this.#ending) return undefined;
    this.lastRequest = request;
    const tools = all.filter(({ name, namespace }) => (namespace ?? name).includes("atelier"));
    this.offered = tools.map(({ name }) => name.replace(/^.*atelier_+/, ""));
    const step = await this.script.next(this.dialect.lastResult(request));
    if (step.done) {
      this.#ending = { result: step.value };
      return undefined;
    }
    const [wanted, args] = step.value;
    const tool = tools[this.offered.indexOf(wanted)];
    assert.ok(tool, `The model was not offered ${wanted}`);
    return { id: `call_${++this.#calls}`, name: tool.name, namespace: tool.namespace, args };
  }
}
