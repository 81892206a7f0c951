import type { Settings, ToolsetName } from "../common/settings.ts";
import type { App } from "../core/app.ts";
import type { JobKind } from "../core/jobs/kind.ts";
import type { ToolContext } from "../core/context.ts";

export interface Prompt {
  name: string;
  title: string;
  description: string;
  arguments?: { name: string; description: string; required?: boolean }[];
  /** Other toolsets whose tools it uses. It is listed only beside them. */
  needs?: ToolsetName[];
  text(args: Record<string, string | undefined>): string;
}

/** What a toolset brings besides its tools: the default export of `_toolset.ts` in its folder. */
export interface Toolset {
  name: ToolsetName;
  /** Its part of the server's instructions. */
  instructions: string;
  prompts?: Prompt[];
  jobs: JobKind[];
  /** Where its cards load images from. `origin` is the server's own, absent over stdio. */
  imageOrigins?(settings: Settings, origin: string | undefined): string[];
  /** The sites that its cards send people to. */
  linkOrigins?(settings: Settings): string[];
  /** Whose jobs the caller's are, if not its workspace's. `undefined` when it has no credential. */
  jobOwner?(context: ToolContext): Promise<string | undefined>;
  /** Housekeeping, about once a minute on every process. */
  sweep?(app: App): Promise<void>;
  sessionEnded?(app: App, sessionId: string): Promise<void>;
}
