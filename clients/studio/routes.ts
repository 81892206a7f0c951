/** Every Studio route that Atelier can call, besides OAuth. None deletes, moves money or is an admin route. */
export interface Route {
  method: "GET" | "POST" | "PATCH";
  /** `:id` stands for one path segment. */
  path: string;
  /** Longer than Studio's own ceiling where it has one, so that its answer comes first. */
  seconds: number;
  /** It spends quota or makes something each time, so a lost reply is an unknown outcome. */
  makes?: true;
  /** Served only while Studio's `digital_mode` flag is on. */
  digitalMode?: true;
}

const get = (path: string, seconds = 15): Route => ({ method: "GET", path, seconds });
const post = (path: string, seconds = 15): Route => ({ method: "POST", path, seconds });
const make = (path: string, seconds: number): Route => ({ ...post(path, seconds), makes: true });
const digital = (route: Route): Route => ({ ...route, digitalMode: true });

export const ROUTES = {
  docsIndex: get("/docs-search-index-:id.json"),
  projects: get("/api/projects", 35),
  sessions: get("/api/sessions", 35),
  gallery: get("/api/gallery", 35),
  devices: get("/api/device-monitoring"),
  revenue: get("/api/me/revenue-summary"),
  credits: get("/api/credits"),
  wallet: get("/api/wallet-transactions"),
  filterPreview: get("/api/filters/preview", 30),
  bySlug: get("/api/projects/by-slug"),
  effects: get("/api/ai-effects/catalog"),
  draft: digital(get("/api/onboarding/draft", 30)),
  draftProgress: digital(get("/api/onboarding/progress")),
  frameCatalog: digital(get("/api/onboarding/frames")),
  filterCatalog: digital(get("/api/onboarding/catalog")),

  createFilter: make("/api/filters", 15),
  duplicateProject: make("/api/projects", 35),
  openThread: post("/api/ai/frames/start", 35),
  drawFrame: make("/api/ai/threads/:id/messages", 150),
  // Under Studio's 60 s, because the caller waits for it and clients give up at about a minute.
  saveFrame: make("/api/ai/frames/from-generation", 45),
  generateDraft: digital(make("/api/onboarding/generate", 330)),
  drawDraftFrames: digital(make("/api/onboarding/draft-frames", 310)),
  createBooth: digital(make("/api/projects/onboarding", 70)),
  patchDraft: digital({ method: "PATCH", path: "/api/onboarding/draft", seconds: 30 }),

  deviceStart: post("/api/auth/desktop/google/authorize"),
  deviceStatus: get("/api/auth/desktop/status"),
} satisfies Record<string, Route>;
