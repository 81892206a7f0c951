/** What can be signed in to at each endpoint. */
import { type AccessKey, PAID_TOOLSETS } from "../../core/accounts/access_keys.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";

const SERVICES = {
  pixellab: { title: "PixelLab", things: "pixel art" },
  seedream: { title: "Seedream", things: "images" },
};

/** The services at these endpoints that an access key opens. */
export function paidServices(...endpoints: Endpoint[]): { title: string; things: string }[] {
  return PAID_TOOLSETS.filter((name) => endpoints.some((endpoint) => endpoint.serves(name))).map((name) =>
    SERVICES[name]
  );
}

/** Whether signing in there leads to our page. An endpoint with nothing but Studio leads to Studio itself. */
export function hasOwnSignIn(endpoint: Endpoint): boolean {
  return paidServices(endpoint).length > 0;
}

export function serviceNames(endpoint: Endpoint): string {
  const names = [
    ...endpoint.serves("studio") ? ["Studio"] : [],
    ...paidServices(endpoint).map(({ title }) => title),
  ];
  return names.join(", ").replace(/, (?=\w+$)/, " and ");
}

/** Why a key would open nothing at an endpoint, if that is so. */
export function keyShortfall({ toolsets }: AccessKey, endpoint: Endpoint): string | undefined {
  if (toolsets.some((name) => endpoint.serves(name))) return undefined;
  const names = paidServices(endpoint).map(({ title }) => title).join(" or ");
  return `That key does not cover ${names}. Ask the server's owner for one that does.`;
}

/** Whether a `resource` parameter means this endpoint. Some clients send the URL just as it was pasted. */
export function namesEndpoint(resource: string, origin: string, path: string): boolean {
  const url = URL.parse(resource);
  return url?.origin === origin && url.pathname.replace(/\/$/, "") === path;
}

/** It has a path because the document at the origin's root is Studio's. */
export function issuerAt(origin: string): string {
  return `${origin}/oauth`;
}
