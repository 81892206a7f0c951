import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import {
  fetchPublic,
  isPublicAddress,
  type Network,
  type Reply,
  systemNetwork,
} from "../../clients/public_fetch.ts";
import { MINUTE } from "../../common/clock.ts";
import { TestClock } from "../../dev/harness/clock.ts";
import { ca, cert, key } from "./certificates.ts";
import { PUBLIC_ADDRESS } from "./support.ts";

const FILE: Reply = { status: 200, headers: {}, body: [Buffer.from("file")] };
const redirect = (location: string): Reply => ({ status: 302, headers: { location }, body: [] });

/** A network that connects to nothing. `lookups` are the answers to each look-up in turn. */
function pretend(replies: Reply[], lookups: string[][] = []) {
  const connected: string[] = [];
  const network: Network = {
    resolve: () => Promise.resolve(lookups.shift() ?? [PUBLIC_ADDRESS]),
    get(_url, address) {
      connected.push(address);
      const reply = replies.shift();
      return reply ? Promise.resolve(reply) : new Promise(() => {});
    },
  };
  const clock = new TestClock();
  return {
    connected,
    clock,
    fetch: (url = "https://art.example/a.png") => fetchPublic(clock, network, new URL(url), 1000),
  };
}

Deno.test("only addresses on the public internet count as public", () => {
  const special =
    "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.31.255.255 192.168.1.1 198.19.0.1 224.0.0.1 " +
    "255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::ffff:a00:1 64:ff9b::a00:1 2002:a00:1:: 2001::1 fc00::1 fe80::1 ff02::1 name";
  assert.deepEqual(special.split(" ").filter(isPublicAddress), []);
  assert.ok([PUBLIC_ADDRESS, "172.32.0.1", "100.128.0.1", "2606:2800:220:1::1"].every(isPublicAddress));
});

Deno.test("a link that is not public https is refused with no connection", async () => {
  const urls = [
    "http://art.example/",
    "https://me:pw@art.example/",
    "https://0x7f.1/",
    "https://2130706433/",
    "https://[::ffff:10.0.0.1]/",
  ];
  for (const url of urls) {
    const { fetch, connected } = pretend([FILE]);
    await assert.rejects(fetch(url), { code: "download_refused" }, url);
    assert.deepEqual(connected, []);
  }
  for (const addresses of [["10.0.0.1"], [PUBLIC_ADDRESS, "10.0.0.1"], []]) {
    const { fetch, connected } = pretend([FILE], [addresses]);
    await assert.rejects(fetch(), /has no public address/);
    assert.deepEqual(connected, []);
  }
});

Deno.test("each redirect is checked afresh, and the address that was checked is the one used", async () => {
  const followed = pretend([redirect("/b.png"), FILE], [[PUBLIC_ADDRESS], ["93.184.216.35"]]);
  assert.equal(String(await followed.fetch()), "file");
  assert.deepEqual(followed.connected, [PUBLIC_ADDRESS, "93.184.216.35"]);
  for (const location of ["/b.png", "http://art.example/", "https://192.168.0.1/", "file:///a.png"]) {
    const { fetch, connected } = pretend([redirect(location), FILE], [[PUBLIC_ADDRESS], ["10.0.0.1"]]);
    await assert.rejects(fetch(), { code: "download_refused" });
    assert.deepEqual(connected, [PUBLIC_ADDRESS]);
  }
  await assert.rejects(pretend(Array(9).fill(redirect("/"))).fetch(), /redirected more than 5 times/);
});

Deno.test("a download is capped in size and in time", async () => {
  function* endless() {
    while (true) yield new Uint8Array(300);
  }
  await assert.rejects(pretend([{ ...FILE, body: endless() }]).fetch(), { code: "download_too_large" });
  await assert.rejects(
    pretend([{ ...FILE, headers: { "content-length": "1001" } }]).fetch(),
    /over the limit/,
  );
  const stalled = pretend([]);
  const fetching = stalled.fetch();
  stalled.clock.advance(MINUTE);
  await assert.rejects(fetching, /took over 30 s/);
});

Deno.test("the real network connects to the given address, and checks the certificate against the link's host", async () => {
  const seen: string[] = [];
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, cert, key, onListen() {} },
    ({ url, headers }) => {
      seen.push(url, ...["authorization", "cookie"].filter((name) => headers.has(name)));
      return new Response("file");
    },
  );
  const link = (host: string) => new URL(`https://${host}:${server.addr.port}/a.png?b=c`);
  const get = (host: string, root?: string) =>
    systemNetwork(root).get(link(host), "127.0.0.1", new AbortController().signal);
  assert.equal(String(Buffer.concat(await Array.fromAsync((await get("art.example", ca)).body))), "file");
  await assert.rejects(get("other.example", ca));
  await assert.rejects(get("art.example"));
  assert.deepEqual(seen, [link("art.example").href]);
});
