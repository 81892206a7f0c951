/** What the admin operations on the library return. Times are ISO strings. */
import type { Provider } from "./views.ts";

export interface WorkspaceView {
  name: string;
  /** The labels of the access keys that are in it. */
  accessKeys: string[];
  lastAssetAt?: string;
}

export interface AssetView {
  id: string;
  workspace: string;
  kind: string;
  status: "processing" | "review" | "completed" | "failed" | "unknown";
  /** Its name, or else the start of its description. */
  title: string;
  size?: string;
  createdAt: string;
}

export interface AssetDetail extends AssetView {
  description: string;
  tags: string[];
  model?: string;
  error?: string;
  cost?: { count: number; provider: Provider; money?: { amount: number; currency: string } };
  /** When our copy is deleted, for an image with no name or tag. */
  keptUntil?: string;
  canDownload: boolean;
  /** Deleting it leaves the original in the PixelLab account. */
  isAtPixelLab: boolean;
  parents: AssetView[];
  deletedParents: number;
  /** The newest that were made from it. */
  children: AssetView[];
  moreChildren: boolean;
}

export interface PictureView {
  /** A data URL. Absent when there is nothing to show. */
  image?: string;
  isPixelArt?: boolean;
  note?: string;
}
