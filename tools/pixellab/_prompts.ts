import type { Prompt } from "../_toolset.ts";

export const conceptToCharacter: Prompt = {
  name: "concept_to_character",
  title: "From a concept to a game-ready character",
  description:
    "Paints a concept with Seedream, turns it into a pixel-art character, animates it and exports it.",
  needs: ["seedream"],
  arguments: [
    {
      name: "character",
      description: "Who or what to make, such as 'a fox knight with a lantern'.",
      required: true,
    },
    { name: "animations", description: "What it should do. Default: idle, walk and attack." },
    { name: "engine", description: "Godot, Phaser or PixiJS. Default: any." },
  ],
  text: ({ character, animations, engine }) =>
    `Make a game-ready pixel-art character: ${character}
Animations: ${animations || "idle, walk and attack"}
Engine: ${engine || "any"}

1. Call generate_images for one concept: the whole figure from the front, standing, on a plain background. Show it to me, and change it until I like it.
2. Call create_character with dry_run, mode "pro" and the concept's id as concept_image_url. Tell me the estimate, and that each direction of each animation costs 1 or more besides. Once I agree, call it without dry_run.
3. Call animate_character for each animation straight away, with an animation_name: it waits for the character by itself. Use a template where one fits (breathing-idle, walk, running-6-frames). Otherwise give action_description and list all eight directions, or only south is made.
4. Call get_character with wait_seconds 45 until done is true. Make each direction under failed again, with that animation's name and animation_group_id.
5. Call export_asset, and tell me where the files are and how to load them in my engine.`,
};
