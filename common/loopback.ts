/** Takes a URL's `hostname` or an address to listen on, so IPv6 may come with or without its brackets. */
export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(hostname);
}
