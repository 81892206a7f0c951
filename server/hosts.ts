import { isLoopback } from "../common/loopback.ts";
import type { Settings } from "../common/settings.ts";

/** Which names the server answers under. Checking them is what stops DNS rebinding from reaching a local server. */
export class Hosts {
  /** Reachable by anyone anyway, so browser clients of any origin are served. */
  readonly isPublic: boolean;
  #named: Set<string>;

  constructor(private settings: Settings) {
    const { PUBLIC_HOST, ALLOWED_HOSTS, DENO_DEPLOY } = settings;
    this.isPublic = PUBLIC_HOST !== undefined && !isLoopback(PUBLIC_HOST.hostname) || DENO_DEPLOY;
    this.#named = new Set([PUBLIC_HOST ?? [], ALLOWED_HOSTS].flat().map(({ hostname }) => hostname));
  }

  allows(hostname: string | undefined): boolean {
    return hostname !== undefined &&
      (isLoopback(hostname) || this.#named.has(hostname) || this.#isOwnDeployHost(hostname));
  }

  allowsOrigin(origin: string): boolean {
    return this.isPublic || this.allows(URL.parse(origin)?.hostname);
  }

  /** The origin for links and OAuth documents: the configured one, or else the allowed name that was asked for. */
  originOf(url: URL): string {
    return this.settings.PUBLIC_HOST?.origin ??
      (this.settings.DENO_DEPLOY ? `https://${url.host}` : url.origin);
  }

  /** Production is `<app>.<org>.deno.net`, and each branch and revision adds a suffix to `<app>`. */
  #isOwnDeployHost(hostname: string): boolean {
    const { DENO_DEPLOY_APP_SLUG: app, DENO_DEPLOY_ORG_SLUG: org } = this.settings;
    const [name = "", ...domain] = hostname.split(".");
    return Boolean(app && org) && domain.join(".") === `${org}.deno.net` &&
      (name === app || name.startsWith(`${app}-`));
  }
}

export const HOST_REFUSED =
  "This server does not answer under that host name. Add it to ALLOWED_HOSTS or PUBLIC_HOST.";
