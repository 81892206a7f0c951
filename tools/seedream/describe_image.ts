import { jobOutput, repeatArgument } from "../../core/jobs/calls.ts";
import { planOperation } from "../../core/jobs/engine.ts";
import { descriptionIdentity } from "../../core/migration/resends.ts";
import { descriptionArguments } from "../../core/seedream/arguments.ts";
import { runPlanned } from "../../core/seedream/calls.ts";
import { describeImage } from "../../core/seedream/describe_image.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";

export default defineTool({
  name: "describe_image",
  title: "Describe an image",
  description:
    "Call to ask a vision model about an image that view_asset cannot show you well. Paid by the token.",
  input: descriptionArguments.extend({ repeat: repeatArgument }),
  output: jobOutput.extend(describeImage.output.shape),
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  fileParams: ["file"],
  async run(args, context, workspace) {
    const planned = await planOperation(context, workspace, describeImage, args);
    return await runPlanned(
      context,
      describeImage,
      planned,
      args,
      () => descriptionIdentity(context, args, planned),
    );
  },
});
