import assert from "node:assert/strict";

/** Follows a sign-in link as a person would, filling in our form if there is one. Resolves to the last page. */
export async function followSignIn(link: string, entered: Record<string, string>): Promise<string> {
  let [url, cookie] = [new URL(link), ""];
  let body: URLSearchParams | undefined;
  for (let hops = 0; hops < 10; hops++) {
    const headers = new Headers(url.pathname.startsWith("/oauth/") ? { cookie } : {});
    const reply: Response = await fetch(url, {
      method: body ? "POST" : "GET",
      body,
      headers,
      redirect: "manual",
    });
    const page = await reply.text();
    const location = reply.headers.get("location");
    const hidden = [...page.matchAll(/type="hidden"\s+name="(\w+)"\s+value="([^"]*)"/g)];
    if (!location && hidden.length === 0) return page;
    cookie = reply.headers.get("set-cookie")?.split(";")[0] ?? cookie;
    url = new URL(location ?? "", url);
    const fields = Object.fromEntries(hidden.map(([, name, value]) => [name, value]));
    body = location ? undefined : new URLSearchParams({ ...fields, ...entered, decision: "allow" });
  }
  assert.fail("The sign-in did not come to an end");
}
