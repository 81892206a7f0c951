import { DIRECTIONS } from "../../model.ts";
import {
  choice,
  flag,
  integer,
  list,
  object,
  optional,
  preset,
  text,
  tool,
  type ToolSpec,
} from "./dialect.ts";
import * as shared from "./shared.ts";

const object_id = text("The object's id");

const styleImage = object({
  base64: text("The image"),
  type: { type: "string", const: "base64", default: "base64" },
  format: { type: "string", default: "png" },
});

export const OBJECT_TOOLS: Record<string, ToolSpec> = {
  create_map_object: tool("Queue a map object on a transparent background. Takes 30-90 seconds.", {
    description: shared.description,
    width: optional(integer("Width in pixels", 32, 400)),
    height: optional(integer("Height in pixels", 32, 400)),
    view: preset(choice("Camera angle", shared.VIEWS), "high top-down"),
    outline: preset(choice("Outline style", shared.OUTLINES), "single color outline"),
    shading: preset(shared.shading, "medium shading"),
    detail: shared.detail,
    background_image: optional(text("The map to match, as a JSON string")),
    inpainting: optional(text("Where on the background to draw, as a JSON string")),
  }),
  create_1_direction_object: tool(
    "Queue an object seen from one side. Small sizes give candidates to review.",
    {
      description: shared.description,
      name: shared.name,
      size: optional(integer("Size in pixels; 64 if unset", 16, 256)),
      view: preset(choice("Camera angle", ["top-down", "sidescroller"]), "top-down"),
      style_images: optional(list("Images whose style to match", styleImage)),
      item_descriptions: optional(list("One description per candidate", { type: "string" })),
      ...shared.palette,
    },
  ),
  create_8_direction_object: tool("Queue a prop seen from 8 directions.", {
    description: shared.description,
    name: shared.name,
    size: optional(integer("Size in pixels; 64 if unset", 24, 168)),
    view: preset(choice("Camera angle", shared.VIEWS), "low top-down"),
    reference_image_base64: optional(text("A PNG of the object to rotate")),
    style_image_base64: optional(text("A PNG whose style to match")),
    style_object_id: optional(text("A finished 8-direction object whose style to match")),
    ...shared.palette,
  }),
  get_map_object: tool("A map object's status and image.", { object_id }),
  get_object: tool("An object's status, rotations, candidates and animations.", {
    object_id,
    include_preview: shared.includePreview,
  }),
  list_objects: tool("The account's objects, newest first.", {
    ...shared.paging,
    status_filter: optional(
      choice("Only this status", ["completed", "review", "pending", "processing", "failed"]),
    ),
  }),
  animate_object: tool("Queue an animation of a finished object, one job per direction.", {
    object_id,
    mode: preset(choice("pro costs 10-25 generations a direction", ["pro", "v3"]), "v3"),
    animation_description: optional(text("The motion", { maxLength: 1000 })),
    directions: optional(list("For 8-direction objects only", { type: "string", enum: DIRECTIONS })),
    frame_count: optional(integer("v3: even, 4-16; 8 if unset")),
    animation_group_id: shared.animationGroupId,
    display_name: optional(text("Name of the animation")),
    replace_existing: flag("Redo directions that the group already has", false),
    confirm_cost: flag("pro: false gives a quote, true spends", false),
    custom_start_frame_base64: optional(text("First pose, as PNG")),
    end_frame_base64: optional(text("Last pose, as PNG")),
    keep_first_frame: shared.keepFirstFrame,
    ...shared.palette,
  }),
  create_object_state: tool("Queue a variant of an object, as a new object in its group.", {
    object_id,
    ...shared.stateEdit,
  }),
  select_object_frames: tool("Keep candidates of an object in review, each as an object of its own.", {
    object_id,
    indices: list("Candidates to keep, counted from 0", { type: "integer" }),
    common_tag: optional(text("A tag for all the new objects")),
  }),
  dismiss_review: tool("Discard an object in review with its candidates.", { object_id }),
  delete_object: tool("Delete an object.", { object_id }),
  update_object_tags: tool("Replace an object's tags.", { object_id, tags: shared.tags }),
};
