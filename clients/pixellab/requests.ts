/**
 * The requests that make and animate sprites. Their arguments are named as on PixelLab's MCP tools, which ours
 * follow, and REST refuses any field that a route does not know.
 */
import { base64Of, type Picture, wireImage } from "./images.ts";
import { type Arguments, HUMANOID, ONLY_DIRECTION } from "./vocabulary.ts";

/** A REST request, or a call of the MCP tool where REST has no form for it. */
export type Submission = { path: string; body: Arguments } | { tool: string; args: Arguments };

/** Images by argument. Text is an `upload:`, `job:` or `gallery:` reference, which only MCP reads. */
export type Pictures = Record<string, Picture | string | undefined>;

/** REST's smallest side for v3 and pro characters. */
const SMALLEST_SIDE = 32;

interface Palette {
  palette?: string[];
  palette_name?: string;
  max_colors?: number;
}

function targetPalette({ palette, palette_name, max_colors }: Palette): Arguments {
  if (!palette && !palette_name && !max_colors) return {};
  return { target_palette: { colors: palette, name: palette_name, max_colors } };
}

function square(side: number | undefined): Arguments | undefined {
  return side === undefined ? undefined : { width: side, height: side };
}

function inline(picture: Pictures[string]): object | undefined {
  return typeof picture === "string" ? undefined : wireImage(picture);
}

function hasReference(pictures: Pictures): boolean {
  return Object.values(pictures).some((picture) => typeof picture === "string");
}

function mcpImage(name: string, picture: Pictures[string]): Arguments {
  if (typeof picture === "string") return { [`${name}_url`]: picture };
  return { [`${name}_base64`]: picture && base64Of(picture) };
}

/** The pictures named `<list>.<key>`, by key. */
function entriesOf(pictures: Pictures, list: string): [string, Picture | string][] {
  return Object.entries(pictures).flatMap(([name, picture]) =>
    picture && name.startsWith(`${list}.`) ? [[name.slice(list.length + 1), picture]] : []
  );
}

function viewsOf(pictures: Pictures, encode: (picture: Picture | string) => unknown): Arguments | undefined {
  const views = entriesOf(pictures, "direction_images");
  return views[0] && Object.fromEntries(views.map(([direction, picture]) => [direction, encode(picture)]));
}

export interface NewCharacter extends Palette {
  description: string;
  mode: "standard" | "v3" | "pro";
  /** An animal's body. */
  template?: string;
  n_directions: number;
  size?: number;
  view?: string;
  outline?: string;
  shading?: string;
  detail?: string;
  text_guidance_scale?: number;
  proportions?: Arguments;
  style_character_id?: string;
}

function characterOverMcp(character: NewCharacter, pictures: Pictures): Submission {
  const { description, mode, template, n_directions, size, view, outline, detail } = character;
  const { style_character_id, palette, palette_name, max_colors } = character;
  const args = {
    ...{ description, mode, template, n_directions, size, view, outline, detail },
    ...{ style_character_id, palette, palette_name, max_colors },
    body_type: template ? "quadruped" : "humanoid",
    ...mcpImage("reference_image", pictures.reference_image),
    ...mcpImage("concept_image", pictures.concept_image),
    direction_images: viewsOf(pictures, (view) => typeof view === "string" ? view : base64Of(view)),
  };
  return { tool: "create_character", args };
}

export function newCharacter(character: NewCharacter, pictures: Pictures): Submission {
  const { description, mode, n_directions, size, view, outline, shading, detail } = character;
  const { text_guidance_scale, proportions, style_character_id } = character;
  const shared = { description, view, image_size: square(size), template_id: character.template ?? HUMANOID };
  if (mode === "standard") {
    const body = { ...shared, outline, shading, detail, text_guidance_scale, proportions };
    return { path: `/create-character-with-${n_directions}-directions`, body };
  }
  const isTiny = size !== undefined && size < SMALLEST_SIDE;
  if (isTiny && mode === "pro" && !pictures.concept_image && !style_character_id) {
    const body = { ...shared, mode, ...targetPalette(character) };
    return { path: "/create-character-with-8-directions", body };
  }
  if (isTiny || hasReference(pictures)) return characterOverMcp(character, pictures);
  if (mode === "pro") {
    const concept_image = inline(pictures.concept_image);
    const method = concept_image && "create_from_concept";
    const body = { ...shared, method, concept_image, style_character_id, ...targetPalette(character) };
    return { path: "/create-character-pro", body };
  }
  const fromReference = pictures.reference_image && {
    reference_image: inline(pictures.reference_image),
    direction_images: viewsOf(pictures, inline),
    n_directions,
  };
  return { path: "/create-character-v3", body: { ...shared, outline, detail, ...fromReference } };
}

export interface NewState extends Palette {
  edit_description: string;
  state_name?: string;
  seed?: number;
  use_color_palette_from_reference?: boolean;
  override_width?: number;
  override_height?: number;
}

export function newCharacterState(characterId: string, state: NewState): Submission {
  const { edit_description, state_name, seed, use_color_palette_from_reference } = state;
  const { override_width: width, override_height: height } = state;
  const body = {
    character_id: characterId,
    ...{ edit_description, state_name, seed, use_color_palette_from_reference },
    override_frame_size: width && { width, height },
    ...targetPalette(state),
  };
  return { path: "/create-character-state", body };
}

export function newObjectState(objectId: string, state: NewState): Submission {
  const { edit_description, state_name, seed } = state;
  const body = { edit_description, state_name, seed, ...targetPalette(state) };
  return { path: `/objects/${encodeURIComponent(objectId)}/states`, body };
}

export interface NewObject extends Palette {
  description: string;
  size?: number;
  view?: string;
  item_descriptions?: string[];
  style_object_id?: string;
}

export function new1DirectionObject(object: NewObject, pictures: Pictures): Submission {
  const { description, size, view, item_descriptions } = object;
  const styles = entriesOf(pictures, "style_images").map(([, picture]) => inline(picture));
  const body = { description, size, view, item_descriptions, style_images: styles[0] && styles };
  return { path: "/create-1-direction-object", body: { ...body, ...targetPalette(object) } };
}

export function new8DirectionObject(object: NewObject, pictures: Pictures): Submission {
  const { description, size, view, style_object_id } = object;
  const images = {
    reference_image: inline(pictures.reference_image),
    style_image: inline(pictures.style_image),
  };
  const body = { description, size, view, style_object_id, ...images, ...targetPalette(object) };
  return { path: "/create-8-direction-object", body };
}

export interface NewMapObject {
  description: string;
  width: number;
  height: number;
  view?: string;
  outline?: string;
  shading?: string;
  detail?: string;
  inpainting?: { type: string; fraction?: number };
}

export function newMapObject(object: NewMapObject, pictures: Pictures): Submission {
  const { description, width, height, view, outline, shading, detail, inpainting } = object;
  const body = {
    ...{ description, view, outline, shading, detail },
    image_size: { width, height },
    background_image: inline(pictures.background_image),
    inpainting: inpainting && { ...inpainting, mask_image: inline(pictures.mask_image) },
  };
  return { path: "/map-objects", body };
}

/** What one request of an animation is for. */
export interface AnimationTarget {
  id: string;
  directions: string[];
  /** The group that the directions join. */
  group?: string;
}

export interface CharacterMotion {
  mode: string;
  template_animation_id?: string;
  action_description?: string;
  animation_name?: string;
  frame_count?: number;
  keep_first_frame?: boolean;
  subject_description?: string;
  initial_pose?: string;
  ai_freedom?: number;
  poses?: unknown[];
  scale?: number[];
}

export function characterAnimation(
  { id, directions, group }: AnimationTarget,
  motion: CharacterMotion,
  pictures: Pictures,
): Submission {
  const { mode, template_animation_id, action_description, animation_name, frame_count } = motion;
  const { keep_first_frame, subject_description, initial_pose, ai_freedom, poses, scale } = motion;
  const shared = {
    ...{ character_id: id, directions, animation_group_id: group },
    ...{ mode, template_animation_id, action_description, animation_name, frame_count },
    ...{ keep_first_frame, subject_description, initial_pose },
  };
  const { custom_start_frame: start, end_frame: end } = pictures;
  if (ai_freedom || poses || scale || hasReference(pictures)) {
    const frames = { ...mcpImage("custom_start_frame", start), ...mcpImage("end_frame", end) };
    return { tool: "animate_character", args: { ...shared, ai_freedom, poses, scale, ...frames } };
  }
  const body = { ...shared, custom_start_frame: inline(start), end_frame: inline(end) };
  return { path: "/characters/animations", body };
}

export interface ObjectMotion extends Palette {
  mode: string;
  animation_description?: string;
  display_name?: string;
  frame_count?: number;
  replace_existing?: boolean;
  keep_first_frame?: boolean;
}

export function objectAnimation(
  { id, directions, group }: AnimationTarget,
  motion: ObjectMotion,
  pictures: Pictures,
): Submission {
  const { mode, animation_description, display_name, frame_count, replace_existing, keep_first_frame } =
    motion;
  const body = {
    ...{ mode, animation_description, display_name, frame_count, replace_existing, keep_first_frame },
    // Naming the one direction of a 1-direction object is refused.
    directions: directions.includes(ONLY_DIRECTION) ? undefined : directions,
    animation_group_id: group,
    custom_start_frame: inline(pictures.custom_start_frame),
    end_frame: inline(pictures.end_frame),
    ...targetPalette(motion),
  };
  return { path: `/objects/${encodeURIComponent(id)}/animations`, body };
}
