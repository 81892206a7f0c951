import type { Clip, Layout } from "./layout.ts";

/** Godot's text format escapes a string as JSON does. */
const quoted = JSON.stringify;

function animation({ name, isStill, cells }: Clip, fps: number): string {
  const frames = cells.map(({ index }) => `{\n"duration": 1.0,\n"texture": SubResource("frame_${index}")\n}`);
  return [
    "{",
    `"frames": [${frames.join(", ")}],`,
    `"loop": ${!isStill},`,
    `"name": &${quoted(name)},`,
    `"speed": ${fps.toFixed(1)}`,
    "}",
  ].join("\n");
}

/** A Godot 4 `SpriteFrames` resource. The sheet's path is relative, so the folder may go anywhere in a project. */
export function spriteFrames({ cell, clips }: Layout, image: string, fps: number): string {
  const textures = clips.flatMap(({ cells }) => cells).map(({ index, x, y }) =>
    [
      `[sub_resource type="AtlasTexture" id="frame_${index}"]`,
      `atlas = ExtResource("sheet")`,
      `region = Rect2(${x}, ${y}, ${cell.width}, ${cell.height})`,
    ].join("\n")
  );
  return [
    `[gd_resource type="SpriteFrames" load_steps=${textures.length + 2} format=3]`,
    `[ext_resource type="Texture2D" path=${quoted(image)} id="sheet"]`,
    ...textures,
    `[resource]\nanimations = [${clips.map((clip) => animation(clip, fps)).join(", ")}]\n`,
  ].join("\n\n");
}
