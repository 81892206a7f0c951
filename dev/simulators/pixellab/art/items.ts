/** Small things for icons and maps. */
import type { Model } from "./models.ts";

const STEEL = 0xc4d0e4;
const GOLD = 0xf0b93c;
const WOOD = 0x9c6238;
const DARK = 0x221e36;

const sword: Model = (stage, { colour }) => {
  stage.limb([-6, 13, 0], [15, 37, 0], 3.2, STEEL, 1.6);
  stage.limb([-12, 17, 1], [-1, 7, 1], 2, GOLD);
  stage.limb([-8, 10, 0], [-14, 3, 0], 2.2, colour);
};

const shield: Model = (stage, { colour }) => {
  stage.ball([0, 20, 0], [16, 19, 4], (x, y) => Math.hypot(x, y) > 0.8 ? STEEL : colour);
  stage.ball([0, 21, 4], 4, GOLD);
};

const coin: Model = (stage) => {
  stage.ball([0, 19, 0], [15, 16, 4], (x, y) => Math.abs(x) < 0.14 && Math.abs(y) < 0.5 ? WOOD : GOLD);
};

const key: Model = (stage) => {
  stage.ball([0, 30, 0], [9, 9, 2.5], (x, y) => Math.hypot(x, y) < 0.45 ? undefined : GOLD);
  stage.limb([0, 22, 0], [0, 2, 0], 2.2, GOLD);
  for (const y of [3, 10]) stage.limb([0, y, 0], [8, y, 0], 1.8, GOLD);
};

const heart: Model = (stage) => {
  for (const x of [-8, 8]) stage.limb([x, 27, 0], [0, 6, 0], 9.5, 0xd8404a, 2.5);
};

const fruit: Model = (stage, { colour }) => {
  stage.ball([0, 16, 0], [15, 14, 14], colour);
  stage.limb([0, 29, 0], [2, 37, 0], 1.4, WOOD);
  stage.ball([7, 35, 0], [5, 2.4, 3], 0x4fa84a);
};

const book: Model = (stage, { colour }) => {
  stage.box([0, 19, 0], [12, 16, 4], (x, y, z) => {
    if (z < 0.99) return 0xf4e4b8;
    return Math.abs(x) < 0.5 && Math.abs(y - 0.3) < 0.15 ? GOLD : colour;
  });
};

const slime: Model = (stage, { colour, angle }) => {
  const squash = Math.sin(angle) * 2;
  stage.ball([0, 11 - squash, 0], [15 + squash, 11 - squash, 14], colour);
  for (const x of [-5, 5]) stage.ball([x, 14 - squash, 12.5], 2, DARK);
};

const house: Model = (stage, { colour }) => {
  stage.box(
    [0, 11, 0],
    [15, 10, 11],
    (x, y, z) => z > 0.99 && Math.abs(x) < 0.25 && y < 0.4 ? WOOD : 0xf0e0c0,
  );
  for (let tier = 0; tier < 4; tier++) stage.box([0, 22.5 + tier * 3.5, 0], [18 - tier * 4, 1.8, 12], colour);
};

export const ITEMS: [RegExp, Model][] = [
  [/\b(sword|dagger|blade|knife)/i, sword],
  [/\b(shield|armou?r)/i, shield],
  [/\b(coin|medal)/i, coin],
  [/\bkeys?\b/i, key],
  [/\bheart/i, heart],
  [/\b(apple|fruit|berry|berries)/i, fruit],
  [/\b(book|tome|scroll)/i, book],
  [/\b(slime|blob)/i, slime],
  [/\b(house|hut|cottage|shop)/i, house],
];
