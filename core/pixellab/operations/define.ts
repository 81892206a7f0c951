import type { z } from "zod";
import type { Arguments } from "../../../clients/pixellab/vocabulary.ts";
import { defineOperation, type OperationKind } from "../../jobs/engine.ts";
import type { JobKind } from "../../jobs/kind.ts";
import type { Operation, Plan, Planning } from "../../jobs/operation.ts";
import { pixelLabPool } from "../upstream.ts";
import { withoutBlanks } from "./arguments.ts";
import { ImageArguments } from "./images.ts";

/** `args` keeps its shape, since tools and packs build their own schemas from it. */
export type PixelLabOperation<Args extends z.ZodObject, Input, Output extends z.ZodObject> =
  & Omit<OperationKind<Arguments, Input, Output>, "args">
  & { args: Args };

interface Declaration<Args extends z.ZodObject, Input, Output extends z.ZodObject>
  extends
    Omit<Operation<Arguments, Input, Output>, "pool" | "args" | "plan">,
    Pick<JobKind<Input>, "isCurrent"> {
  args: Args;
  /** Gets the arguments parsed and without blanks. */
  plan(args: z.output<Args>, images: ImageArguments, planning: Planning): Promise<Plan<Input>>;
}

export function definePixelLabOperation<Args extends z.ZodObject, Input, Output extends z.ZodObject>(
  declaration: Declaration<Args, Input, Output>,
): PixelLabOperation<Args, Input, Output> {
  const { args, plan } = declaration;
  const operation = defineOperation<Arguments, Input, Output>({
    ...declaration,
    pool: pixelLabPool,
    plan: async (given, planning) =>
      await plan(withoutBlanks(args.parse(given)), new ImageArguments(planning), planning),
  });
  return { ...operation, args };
}
