# yaml-language-server: $schema=../../pack.schema.json
name: forest
style: { size: 32, view: low top-down, prompt: "soft greens, dark outline" }
assets:
  hero:
    kind: character
    description: a young ranger
    animations:
      walk: { template: walking, mirror: true, fps: 10 }
  meadow: { kind: tileset, lower: dirt, upper: grass, tile_size: 16 }
  shore: { kind: tileset, lower: water, upper: dirt, tile_size: 16, connects_to: meadow }
  items:
    kind: icons
    size: 16
    items: { sword: an iron sword, potion: a red potion, key: a golden key }
