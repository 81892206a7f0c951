import { isIPv6 } from "node:net";

/** One subscriber is given a whole IPv6 /64, so its first four groups name the client. */
function ipv6Network(address: string): string {
  const canonical = new URL(`http://[${address.replace(/%.*/, "")}]`).hostname.slice(1, -1);
  // An IPv4 client of a socket that listens on both.
  if (canonical.startsWith("::ffff:")) return canonical;
  const [head = [], tail = []] = canonical.split("::").map((part) => part.split(":").filter(Boolean));
  return [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail].slice(0, 4).join(":");
}

/** Whom limits count a request against. Some proxies add the client's port, which changes at will. */
export function clientAddress(peer: string, forwardedFor?: string | null): string {
  const given = forwardedFor?.split(",").at(-1)?.trim() || peer;
  const address = given.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
  return isIPv6(address) ? ipv6Network(address) : address;
}
