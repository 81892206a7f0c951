import { choice, flag, integer, list, optional, preset, text, tool, type ToolSpec } from "./dialect.ts";
import * as shared from "./shared.ts";

const character_id = text("The character's id");
const override = (side: string) =>
  optional({ ...integer(`Canvas ${side} of the state`, 32, 256), multipleOf: 4 });
const shortText = (description: string) => optional(text(description, { minLength: 1, maxLength: 300 }));

export const CHARACTER_TOOLS: Record<string, ToolSpec> = {
  create_character: tool("Queue a character seen from 4 or 8 directions. Takes 2-5 minutes.", {
    description: shared.description,
    name: shared.name,
    mode: preset(choice("standard costs 1 generation, v3 2-9, pro 10-25", ["standard", "pro", "v3"]), "v3"),
    body_type: preset(choice("Body plan", ["humanoid", "quadruped"]), "humanoid"),
    template: optional(text("For quadrupeds: bear, cat, dog, horse or lion")),
    n_directions: preset(integer("4 or 8", 4, 8), 8),
    size: optional(integer("Size in pixels; 48 if unset", 16, 256)),
    view: preset(choice("Camera angle", [...shared.VIEWS, "oblique"]), "low top-down"),
    outline: preset(
      choice("Outline style", ["single color black outline", ...shared.OUTLINES]),
      "single color black outline",
    ),
    shading: preset(shared.shading, "basic shading"),
    detail: shared.detail,
    text_guidance_scale: {
      type: "number",
      description: "How closely to follow the text",
      minimum: 1,
      maximum: 20,
      default: 8,
    },
    proportions: preset(text("Body proportions, as a JSON string"), '{"type": "preset", "name": "default"}'),
    reference_image_base64: optional(text("v3: a front-facing PNG sprite to rotate")),
    reference_image_url: optional(text("v3: address of a front-facing sprite to rotate")),
    direction_images: optional({
      type: "object",
      description: "v3 with a reference: ready-made images by direction",
      additionalProperties: { type: "string" },
    }),
    concept_image_url: optional(text("pro: address of concept art")),
    concept_image_base64: optional(text("pro: concept art, PNG or JPEG")),
    style_character_id: optional(text("pro: a finished 8-direction character whose style to match")),
    ...shared.palette,
  }),
  create_character_state: tool("Queue a variant of a character, as a new character in its group.", {
    character_id,
    ...shared.stateEdit,
    use_color_palette_from_reference: flag("Keep to the source's colours", false),
    override_width: override("width"),
    override_height: override("height"),
  }),
  animate_character: tool("Queue an animation of a character, one job per direction.", {
    character_id,
    template_animation_id: optional(text("A template such as walking")),
    action_description: optional(text("The motion, when no template is used")),
    mode: optional(
      choice("template if one is named, else v3", ["template", "skeleton-v3", "v3", "pixminimax"]),
    ),
    directions: optional(list("Unset: all for templates, south for custom motions", { type: "string" })),
    frame_count: preset(integer("Frames to generate; ignored with a template", 3, 40), 8),
    animation_name: optional(text("Name of the animation")),
    animation_group_id: shared.animationGroupId,
    ai_freedom: preset(integer("How far to stray from the template", 0, 900), 0),
    keep_first_frame: shared.keepFirstFrame,
    custom_start_frame_base64: optional(text("First pose, as PNG")),
    custom_start_frame_url: optional(text("Address of the first pose")),
    end_frame_base64: optional(text("Last pose, as PNG")),
    end_frame_url: optional(text("Address of the last pose")),
    subject_description: shortText("pixminimax: who is moving"),
    initial_pose: shortText("pixminimax: how they start"),
    poses: optional(list("skeleton-v3: key poses", { type: "object", additionalProperties: true })),
    scale: optional(list("skeleton-v3: scale factors", { type: "number" })),
  }),
  get_character: tool("A character's status, rotations and animations.", {
    character_id,
    include_preview: shared.includePreview,
  }),
  list_characters: tool("The account's characters, newest first.", shared.paging),
  delete_character: tool("Delete one state of a character.", { character_id }),
  update_character_tags: tool("Replace a character's tags.", { character_id, tags: shared.tags }),
  delete_animation: tool("Delete an animation of a character or object.", {
    character_id: text("The id of a character or an object"),
    animation_type: optional(text("The animation's type or name")),
    animation_group_id: shared.animationGroupId,
    direction: optional(text("One direction; all if unset")),
  }),
};
