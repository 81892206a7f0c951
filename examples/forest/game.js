// All the art comes from art.yaml, which builds into assets/.
const TILE = 16;
const SPEED = 80;

/** The terrain at each corner of a tile: water, dirt or grass. Dirt lies between the other two. */
const CORNERS = [
  "~~~~~~~~~~~~~~~~~~~~~~~~~",
  "~~~.........~~~~......~~~",
  "~~....####........##...~~",
  "~...########...######...~",
  "~..##########..#######..~",
  "~..###########..######..~",
  "~...#####...##...####...~",
  "~.......................~",
  "~..######..~~~..#####...~",
  "~..######..~~~..######..~",
  "~~..####....~...######..~",
  "~~~...##.........###...~~",
  "~~~~~.......~~........~~~",
  "~~~~~~~~~~~~~~~~~~~~~~~~~",
];
const START = { x: 3, y: 7 };
const ITEMS = { sword: { x: 19, y: 7 }, potion: { x: 7, y: 3 }, key: { x: 19, y: 10 } };

const status = document.querySelector("#status");

class Forest extends Phaser.Scene {
  preload() {
    this.load.setPath("assets");
    this.load.aseprite("hero", "hero/hero.png", "hero/hero.json");
    this.load.atlas("items", "items/items.png", "items/items.json");
    for (const name of ["meadow", "shore"]) {
      this.load.image(name, `${name}/${name}.png`);
      this.load.json(name, `${name}/${name}.json`);
    }
  }

  create() {
    this.addGround("shore", (corner) => corner !== "~", () => true);
    this.addGround("meadow", (corner) => corner === "#", (corners) => !corners.includes("~"));
    this.items = Object.entries(ITEMS).map(([name, { x, y }]) =>
      this.add.image(x * TILE, y * TILE, "items", name)
    );
    this.hero = this.add.sprite(START.x * TILE, START.y * TILE, "hero").setOrigin(0.5, 0.8);
    this.hero.anims.createFromAseprite("hero");
    this.facing = "south";
    this.keys = this.input.keyboard.createCursorKeys();
    status.textContent = "Walk with the arrow keys, and find the three things.";
  }

  /** A tile is chosen by which of its corners have the tileset's upper terrain. */
  addGround(name, isUpper, covers) {
    const { margin, spacing, by_mask } = this.cache.json.get(name);
    const data = CORNERS.slice(1).map((below, y) =>
      Array.from(below.slice(1), (_, x) => {
        const corners = [CORNERS[y][x], CORNERS[y][x + 1], below[x], below[x + 1]];
        return covers(corners)
          ? by_mask[corners.reduce((mask, corner) => 2 * mask + isUpper(corner), 0)]
          : -1;
      })
    );
    const map = this.make.tilemap({ data, tileWidth: TILE, tileHeight: TILE });
    map.createLayer(0, map.addTilesetImage(name, name, TILE, TILE, margin, spacing));
  }

  update(_time, deltaMs) {
    const { hero, keys: { left, right, up, down } } = this;
    const step = new Phaser.Math.Vector2(right.isDown - left.isDown, down.isDown - up.isDown);
    const heading = [["north", "", "south"][step.y + 1], ["west", "", "east"][step.x + 1]].filter(Boolean)
      .join("-");
    this.facing = heading || this.facing;
    hero.play({ key: `${heading ? "walk" : "still"}_${this.facing}`, repeat: -1 }, true);

    const next = step.setLength(SPEED * deltaMs / 1000).add(hero);
    if (CORNERS[Math.round(next.y / TILE)][Math.round(next.x / TILE)] !== "~") hero.copyPosition(next);

    const found = this.items.find((item) =>
      item.visible && Phaser.Math.Distance.BetweenPoints(item, hero) < TILE / 2
    );
    if (!found) return;
    found.setVisible(false);
    const missing = this.items.filter(({ visible }) => visible).length;
    status.textContent = missing > 0
      ? `You found the ${found.frame.name}. ${missing} to go.`
      : "You found them all!";
  }
}

export const game = new Phaser.Game({
  type: Phaser.CANVAS,
  parent: "game",
  width: (CORNERS[0].length - 1) * TILE,
  height: (CORNERS.length - 1) * TILE,
  zoom: 2,
  pixelArt: true,
  audio: { noAudio: true },
  scene: Forest,
});
