import { z } from "zod";
import { observable, stored } from "../observable.ts";
import { inPlainWords } from "../words.ts";
import { anything, refusal, session } from "./schema.ts";

const BASE = "/api/v1/admin";
const OPTIONS_A_PAGE = 50;
const SAVING_MS = 60_000;

/** The half of a session that script holds. The other half is an HttpOnly cookie, and each alone is useless. */
export const csrfToken = stored("atelier.csrf");
export const sessionLapsed = observable(false);
/** Counts changes made from this page, so that everything on show reloads after one. */
export const changes = observable(0);

function isJson(body: object | undefined): boolean {
  return body !== undefined && !(body instanceof Blob);
}

/** A body is sent as JSON, unless it is a file. */
async function send(method: string, path: string, body?: object): Promise<Response> {
  const sentWith = csrfToken.get();
  const response = await fetch(BASE + path, {
    method,
    headers: { "x-csrf-token": sentWith, ...isJson(body) && { "content-type": "application/json" } },
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server cannot be reached. Check that it is running.");
  });
  if (response.ok) return response;
  if (response.status === 401 && sentWith && sentWith === csrfToken.get()) {
    sessionLapsed.set(true);
    csrfToken.set("");
  }
  // A download may have been passed on to a link, which explains itself in plain text.
  const message = response.redirected && response.headers.get("content-type")?.startsWith("text/plain")
    ? await response.text()
    : refusal.safeParse(await response.json().catch(() => undefined)).data?.error.message;
  throw new Error(
    message ? inPlainWords(message) : `The server answered HTTP ${response.status}. Try again.`,
  );
}

async function request<T>(method: string, path: string, schema: z.ZodType<T>, body?: object): Promise<T> {
  const response = await send(method, path, body);
  const parsed = schema.safeParse(await response.json().catch(() => undefined));
  if (!parsed.success) throw new Error("The server's reply was not understood. Reload this page.");
  return parsed.data;
}

/** A plain link could not send the CSRF token, so the file is fetched and then saved. */
export async function download(path: string): Promise<void> {
  const response = await send("GET", path);
  const [, name = ""] = response.headers.get("content-disposition")?.split("UTF-8''") ?? [];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = decodeURIComponent(name);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), SAVING_MS);
}

export function read<T>(path: string, schema: z.ZodType<T>): Promise<T> {
  return request("GET", path, schema);
}

export interface Page<T> {
  items: T[];
  cursor?: string;
}

export function readPage<T>(path: string, item: z.ZodType<T>, limit: number, cursor = ""): Promise<Page<T>> {
  const query = new URLSearchParams({ limit: String(limit), cursor });
  const page = z.object({ items: z.array(item), cursor: z.string().optional() });
  return read(`${path}${path.includes("?") ? "&" : "?"}${query}`, page);
}

/** The first `count` pages of a list, as one. */
export async function readPages<T>(path: string, item: z.ZodType<T>, count: number): Promise<Page<T>> {
  const items: T[] = [];
  let cursor: string | undefined;
  do {
    const page = await readPage(path, item, OPTIONS_A_PAGE, cursor);
    items.push(...page.items);
    cursor = page.cursor;
  } while (cursor && --count > 0);
  return { items, cursor };
}

export async function change<T>(
  method: "POST" | "PATCH" | "DELETE",
  path: string,
  schema: z.ZodType<T>,
  body?: object,
): Promise<T> {
  try {
    return await request(method, path, schema, body);
  } finally {
    // A change whose reply was lost may still have been made.
    changes.set(changes.get() + 1);
  }
}

export async function signIn(token: string): Promise<void> {
  const started = await request("POST", "/session", session, { token: token.trim() });
  sessionLapsed.set(false);
  csrfToken.set(started.csrfToken);
}

export async function signOut(): Promise<void> {
  await request("DELETE", "/session", anything);
  csrfToken.set("");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
