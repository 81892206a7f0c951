// deno-lint-ignore-file no-console
/** Serves the preview on loopback, with the cards built from their sources at each reload. */
import { bundle } from "../build/bundle.ts";
import { buildCard, CARD_NAMES } from "../build/cards.ts";
import { draw } from "./art.ts";

const reply = (body: string | undefined, type: string): Response =>
  new Response(body ?? "Not found", {
    status: body ? 200 : 404,
    headers: { "content-type": `${type}; charset=utf-8` },
  });

async function answer(request: Request): Promise<Response> {
  const [, first, ...rest] = new URL(request.url).pathname.split("/");
  const name = rest.join("/");
  if (first === "") {
    return reply(await Deno.readTextFile(new URL("index.html", import.meta.url)), "text/html");
  }
  if (first === "page.js" || first === "frame.js") {
    return reply((await bundle(`preview/${first.replace(".js", ".ts")}`)).script, "text/javascript");
  }
  if (first === "art") return reply(draw(name), "image/svg+xml");
  return reply(
    first === "cards" && CARD_NAMES.includes(name) ? await buildCard(name) : undefined,
    "text/plain",
  );
}

Deno.serve({
  hostname: "127.0.0.1",
  port: Number(Deno.args[0] ?? 8090),
  onListen: ({ port }) => console.log(`Cards: http://127.0.0.1:${port}/`),
}, answer);
