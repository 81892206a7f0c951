/** Fetches a URL that a caller chose. It reaches public addresses only, so it cannot be aimed at our own network. */
import { Buffer } from "node:buffer";
import { lookup } from "node:dns/promises";
import type { IncomingHttpHeaders } from "node:http";
import { request } from "node:https";
import { BlockList, isIP } from "node:net";
import { type Clock, SECOND } from "../common/clock.ts";
import { Failure } from "../common/errors.ts";

const MAX_REDIRECTS = 5;
const TIMEOUT_MS = 30 * SECOND;

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

/** The outside world, which tests replace. */
export interface Network {
  resolve(hostname: string): Promise<string[]>;
  /** Connects to `address` itself, with no second look-up, and checks its certificate against the URL's host. */
  get(url: URL, address: string, signal: AbortSignal): Promise<Reply>;
}

function blockList(family: "ipv4" | "ipv6", subnets: string): BlockList {
  const list = new BlockList();
  for (const subnet of subnets.split(" ")) {
    const [address = "", bits] = subnet.split("/");
    list.addSubnet(address, Number(bits), family);
  }
  return list;
}

/** From IANA's registries of special-purpose addresses. */
const SPECIAL_V4 = blockList(
  "ipv4",
  "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 " +
    "192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3",
);
const GLOBAL_V6 = blockList("ipv6", "2000::/3");
const SPECIAL_V6 = blockList("ipv6", "2001::/23 2001:db8::/32 2002::/16 3fff::/20");

export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 4) return !SPECIAL_V4.check(address, "ipv4");
  return isIP(address) === 6 && GLOBAL_V6.check(address, "ipv6") && !SPECIAL_V6.check(address, "ipv6");
}

function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

/** `ca` stands in for the system's certificate authorities. */
export function systemNetwork(ca?: string): Network {
  return {
    resolve: async (hostname) => (await lookup(hostname, { all: true })).map(({ address }) => address),
    get: (url, address, signal) =>
      new Promise((resolve, reject) => {
        request({
          host: address,
          port: url.port || 443,
          path: url.pathname + url.search,
          servername: isIP(hostOf(url)) ? undefined : url.hostname,
          headers: { host: url.host, "user-agent": "Atelier", accept: "image/*" },
          agent: false,
          ca,
          signal,
        }, (body) => resolve({ status: body.statusCode ?? 0, headers: body.headers, body }))
          .on("error", reject).end();
      }),
  };
}

function refused(reason: string): Failure {
  return new Failure(
    "download_refused",
    `${reason} Give a public https link, or upload the file with add_asset.`,
  );
}

function failed(url: URL, reason: string): Failure {
  const message = `The link to ${url.hostname} ${reason}. Check it, or upload the file with add_asset.`;
  return new Failure("download_failed", message);
}

async function publicAddress(network: Network, url: URL): Promise<string> {
  if (url.protocol !== "https:") throw refused("Only https links are fetched.");
  if (url.username || url.password) throw refused("A link with a user name or password is not fetched.");
  const host = hostOf(url);
  const addresses = isIP(host) ? [host] : await network.resolve(host).catch(() => []);
  // An unknown name and a private one get one answer, so that nobody can learn the names of our network.
  const address = addresses.find((address) => isIP(address) === 4) ?? addresses[0];
  if (!address || !addresses.every(isPublicAddress)) throw refused(`${url.hostname} has no public address.`);
  return address;
}

async function readBody({ headers, body }: Reply, maxBytes: number): Promise<Uint8Array> {
  const tooLarge = new Failure(
    "download_too_large",
    `The linked file is over the limit of ${maxBytes / 1e6} MB. Use a smaller copy.`,
  );
  if (Number(headers["content-length"]) > maxBytes) throw tooLarge;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function follow(
  network: Network,
  first: URL,
  maxBytes: number,
  signal: AbortSignal,
): Promise<Uint8Array> {
  let url = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const reply = await network.get(url, await publicAddress(network, url), signal);
    if (reply.status === 200) return await readBody(reply, maxBytes);
    const { location } = reply.headers;
    const next = location && reply.status >= 300 && reply.status < 400 && URL.parse(location, url);
    if (!next) throw failed(url, `answered with HTTP ${reply.status}`);
    url = next;
  }
  throw failed(first, `redirected more than ${MAX_REDIRECTS} times`);
}

export async function fetchPublic(
  clock: Clock,
  network: Network,
  url: URL,
  maxBytes: number,
): Promise<Uint8Array> {
  const connections = new AbortController();
  const late = Promise.withResolvers<never>();
  const cancelLimit = clock.limit(
    TIMEOUT_MS,
    () => late.reject(failed(url, `took over ${TIMEOUT_MS / SECOND} s`)),
  );
  try {
    return await Promise.race([follow(network, url, maxBytes, connections.signal), late.promise]);
  } catch (error) {
    // The runtime's own errors quote addresses, so they are never passed on.
    throw error instanceof Failure ? error : failed(url, "could not be read");
  } finally {
    cancelLimit();
    connections.abort();
  }
}
