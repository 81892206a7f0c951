import { invalidArgument } from "../../common/errors.ts";
import type { AddCommands } from "../command.ts";

function amount(option: string): (text: string) => number {
  return (text) => {
    if (/^\s*\d+(\.\d+)?\s*$/.test(text)) return Number(text);
    throw invalidArgument(`${option} must be a number, 0 or more.`);
  };
}

function names(text: string, earlier: string[] = []): string[] {
  const given = text.split(",").map((name) => name.trim());
  if (given.includes("")) throw invalidArgument("A name is missing. Give names such as hero,hero.walk.");
  return [...earlier, ...given];
}

function picks(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = names(text).map((pair) => pair.split("="));
  if (pairs.some(({ length }) => length !== 2)) {
    throw invalidArgument("--picks must be like chest=2,hero=v1.");
  }
  return { ...earlier, ...Object.fromEntries(pairs) };
}

const addCommands: AddCommands = (program, respond) => {
  program.command("build <FILE>")
    .description("Quote a pack, or build it within a budget. --check exits 1 if anything is stale.")
    .option("--max-generations <N>", "", amount("--max-generations"))
    .option("--max-images <N>", "", amount("--max-images"))
    .option("--check")
    .option("--output-dir <DIR>")
    .option("--only <NAMES>", "", names)
    .option("--redo <NAMES>", "", names)
    .option("--accept <NAMES>", "", names)
    .option("--picks <NAME=N>", "", picks)
    .action(async (file, { maxGenerations, maxImages, outputDir, ...choices }) => {
      const { build } = await import("../build.ts");
      const budget = { max_generations: maxGenerations, max_images: maxImages };
      await respond(build({ ...choices, ...budget, path: file, output_dir: outputDir }));
    });
};

export default addCommands;
