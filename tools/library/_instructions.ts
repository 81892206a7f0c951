export const LIBRARY_INSTRUCTIONS =
  "Library: everything made or added is an asset, and its id works wherever a " +
  "tool takes an image (<id>:<direction> for one rotation). Look at your results with view_asset, find them with " +
  "list_assets, and bring in the user's own images with add_asset.";
