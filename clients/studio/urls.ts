import { isLoopback } from "../../common/loopback.ts";

export const BOOTH_ORIGIN = "https://dreambooth.app";
export const IMAGE_ORIGINS = [
  "https://cdn.dreambooth.app",
  "https://cdn.dreambooth-team.workers.dev",
  "https://dreamboothidbucket.s3.ap-southeast-3.amazonaws.com",
  "https://d1zrl7xb0hypsb.cloudfront.net",
];

/** Links for people. Ids come from Studio or the caller, so each is escaped into one path segment. */
export class StudioUrls {
  /** Studio is on this machine, as in the demo, where links are plain HTTP. */
  readonly isLoopback: boolean;

  constructor(private origin: string) {
    this.isLoopback = isLoopback(new URL(origin).hostname);
  }

  booth(slug: string): string {
    return `${BOOTH_ORIGIN}/${encodeURIComponent(slug)}`;
  }

  dashboard(): string {
    return `${this.origin}/dashboard`;
  }

  /** The booth's editor, or the list of booths when its id is not known. */
  project(id?: string): string {
    return this.#page("projects", id) + (id ? "/editor" : "");
  }

  frame(id?: string): string {
    return this.#page("frames", id);
  }

  filter(id?: string): string {
    return id ? this.#page("filters", id) : this.dashboard();
  }

  docsPage(locale: string, href: string): string {
    return `${this.origin}/${locale}/${href.replace(/^\/+/, "")}`;
  }

  /** An image or link that Studio named, if it is safe to show. */
  viewable(address: string | undefined): string | undefined {
    const url = address ? URL.parse(address) : null;
    if (!url) return undefined;
    const isDemo = this.isLoopback && url.protocol === "http:" && isLoopback(url.hostname);
    return url.protocol === "https:" || isDemo ? url.href : undefined;
  }

  #page(section: string, id: string | undefined): string {
    return `${this.dashboard()}/${section}${id ? `/${encodeURIComponent(id)}` : ""}`;
  }
}
