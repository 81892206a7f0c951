import {
  type Resource,
  ResourceNotFoundError,
  type TextResourceContents,
} from "@modelcontextprotocol/server";
import type { Settings } from "../../common/settings.ts";
import { type Card, type CardName, CARDS, cardUri } from "../../tools/_cards.ts";
import type { Endpoint } from "../catalogue/catalogue.ts";

export const CARD_MIME_TYPE = "text/html;profile=mcp-app";

function describe(
  endpoint: Endpoint,
  name: CardName,
  settings: Settings,
  origin: string | undefined,
): Resource {
  const card: Card = CARDS[name];
  const toolsets = endpoint.toolsets.filter(({ name }) => card.images?.includes(name));
  const images = [...new Set(toolsets.flatMap((toolset) => toolset.imageOrigins?.(settings, origin) ?? []))];
  const links = endpoint.toolsets.flatMap((toolset) => toolset.linkOrigins?.(settings) ?? []);
  return {
    uri: cardUri(name),
    name: card.name,
    description: card.description,
    mimeType: CARD_MIME_TYPE,
    _meta: {
      ui: { prefersBorder: true, csp: { connectDomains: [], resourceDomains: images } },
      "openai/widgetPrefersBorder": true,
      "openai/widgetCSP": {
        connect_domains: [],
        resource_domains: images,
        redirect_domains: origin ? [origin, ...links] : links,
      },
      // Not `ui.domain`: each host wants its own value there, and Claude shows no card that has another's.
      "openai/widgetDomain": origin?.startsWith("https:") ? origin : undefined,
      "openai/widgetDescription": card.description,
    },
  };
}

export function listCards(endpoint: Endpoint, settings: Settings, origin: string | undefined): Resource[] {
  return endpoint.cards.map((name) => describe(endpoint, name, settings, origin));
}

export async function readCard(
  endpoint: Endpoint,
  settings: Settings,
  origin: string | undefined,
  uri: string,
): Promise<TextResourceContents> {
  const name = endpoint.cards.find((name) => cardUri(name) === uri);
  const text = name && (await import("../../widgets/dist/cards.ts")).cards[name];
  if (!name || !text) throw new ResourceNotFoundError(uri);
  return { uri, mimeType: CARD_MIME_TYPE, text, _meta: describe(endpoint, name, settings, origin)._meta };
}
