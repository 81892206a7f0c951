export const LIBRARY_INSTRUCTIONS =
  "Library: all that is made or added is an asset. Any image argument takes an asset id " +
  "(<id>:<direction> for one rotation), an https or data URL, or over stdio a path. output_dir (stdio " +
  "only) is a full path or a subfolder's name. Check your results with view_asset. Art tools that state no " +
  "cost are free.";
