/** The figures and props, built from balls, boxes and limbs. */
import { ITEMS } from "./items.ts";
import type { Point, Stage } from "./stage.ts";

export interface Pose {
  /** The main colour. */
  colour: number;
  /** Where in its cycle the animation is, in radians. */
  angle: number;
  move: "stand" | "idle" | "walk" | "strike";
}

export type Model = (stage: Stage, pose: Pose) => void;

const STEEL = 0xb4c0d4;
const IRON = 0x6a7490;
const GOLD = 0xf0b93c;
const WOOD = 0x9c6238;
const DARK = 0x221e36;
const WHITE = 0xf0f4fa;

/** A leg's reach forward and its lift, half a cycle apart on the two sides. */
function stride({ move, angle }: Pose, side: number): { reach: number; lift: number } {
  if (move !== "walk") return { reach: move === "strike" ? side * 2 : 0, lift: 0 };
  return { reach: side * 5 * Math.sin(angle), lift: Math.max(0, side * 2.6 * Math.cos(angle)) };
}

function bobOf({ move, angle }: Pose): number {
  if (move === "stand") return 0;
  return move === "walk" ? Math.abs(Math.cos(angle)) - 0.6 : Math.sin(angle) * 0.9;
}

function swordArm(stage: Stage, pose: Pose, shoulder: number): void {
  const isStriking = pose.move === "strike";
  const swing = isStriking ? 0.75 - Math.cos(pose.angle + 0.6) * 0.95 : 0.25;
  const hand: Point = isStriking
    ? [-9, shoulder + 3 - swing * 4.5, 2 + swing * 2.5]
    : [-10, shoulder - 5, 3 + stride(pose, 1).reach * 0.6];
  const along = (length: number, across = 0): Point => [
    hand[0] - length * 0.14 + across,
    hand[1] + Math.cos(swing) * length,
    hand[2] + Math.sin(swing) * length,
  ];
  stage.limb([-7, shoulder, 0], hand, 1.8, IRON);
  stage.limb(along(3), along(15), 1.4, WHITE, 0.8);
  stage.limb(along(2.4, -2.4), along(2.4, 2.4), 1, GOLD);
  stage.ball(hand, 2.1, WOOD);
}

export const knight: Model = (stage, pose) => {
  const { colour, angle, move } = pose;
  const bob = bobOf(pose);
  const [sway, flutter] = move === "stand" ? [0, 0] : [Math.sin(angle) * 1.4, Math.cos(angle) * 1.4];
  for (const side of [-1, 1]) {
    const { reach, lift } = stride(pose, side);
    stage.limb([side * 2.8, 10 + bob, 0], [side * 3.2, 3 + lift, reach], 2.1, IRON);
    stage.ball([side * 3.3, 1.8 + lift, reach + 1], [2.5, 2, 3.4], STEEL);
    stage.ball([side * 6.6, 19.5 + bob, 0], 3.1, STEEL);
  }
  stage.ball([0, 15 + bob, 0], [6, 7.2, 4.6], (x, y, z) => {
    if (y > -0.42 && y < -0.15) return Math.abs(x) < 0.25 && z > 0 ? GOLD : 0x5c3a28;
    return colour;
  });
  stage.ball(
    [sway * 0.4, 13.5 + bob, -4.4 + flutter * 0.3],
    [6.2, 8.5, 1.8],
    (_x, y) => y < -0.72 ? GOLD : colour,
  );
  stage.ball([0, 27.5 + bob, 0.4], [7.4, 7, 7], (x, y, z) => {
    const isSlit = y > -0.12 && y < 0.18 && z > 0.4;
    const isVent = Math.abs(x) < 0.13 && y > -0.6 && y < 0 && z > 0;
    if (isSlit || isVent) return DARK;
    return y >= 0.18 && y < 0.36 ? GOLD : STEEL;
  });
  stage.limb([0, 35.5 + bob, 1], [sway * 0.5, 36.5 + bob, -3], 2, colour, 2.7);
  stage.limb([sway * 0.5, 36.5 + bob, -3], [sway, 31.5 + bob + flutter, -9], 2.7, colour, 1.3);
  swordArm(stage, pose, 18.5 + bob);
  const shield: Point = [8.6, 13.5 + bob, 4 + stride(pose, -1).reach * 0.4];
  stage.limb([7, 18 + bob, 0], [8.4, 13.5 + bob, shield[2] - 2], 1.8, IRON);
  stage.ball(shield, [4.4, 5.6, 2], (x, y, z) => {
    if (z < -0.3) return WOOD;
    return Math.hypot(x, y) > 0.76 ? GOLD : Math.abs(x) < 0.16 || Math.abs(y - 0.1) < 0.13 ? WHITE : colour;
  });
};

export const beast: Model = (stage, pose) => {
  const { colour } = pose;
  const bob = bobOf(pose);
  for (const side of [-1, 1]) {
    for (const end of [-1, 1]) {
      const { reach, lift } = stride(pose, side * end);
      stage.limb(
        [side * 3.4, 12, end * 6.5],
        [side * 3.4, 3 + lift, end * 6.5 + reach * 0.7],
        2.3,
        colour,
        1.8,
      );
    }
    stage.limb([side * 3.4, 25 + bob, 9], [side * 4.6, 29.5 + bob, 8.5], 2, colour, 0.8);
    stage.ball([side * 2.8, 22.6 + bob, 14.2], 1.1, DARK);
  }
  stage.ball([0, 14 + bob, 0], [5.6, 5.6, 10.5], (_x, y) => y < -0.5 ? WHITE : colour);
  stage.ball([0, 21 + bob, 10], 5.6, colour);
  stage.ball([0, 19 + bob, 15], [2.8, 2.3, 3], (_x, y, z) => y > 0.2 && z > 0.6 ? DARK : WHITE);
  stage.limb([0, 16 + bob, -10], [Math.cos(pose.angle) * 3, 23, -15], 1.4, colour, 2.2);
};

const chest: Model = (stage, pose) => {
  const lid = 15.5 + Math.max(0, bobOf(pose)) * 4;
  const planks = (base: number) => (x: number, y: number, z: number) => {
    const isBand = Math.abs(Math.abs(x) - 0.62) < 0.11 || (Math.abs(x) > 0.92 && Math.abs(z) > 0.85);
    return isBand ? GOLD : Math.abs(Math.abs(y) - 0.35) < 0.07 ? 0x5c3a28 : base;
  };
  stage.box([0, 9, 0], [14, 6, 9], planks(WOOD));
  stage.box([0, lid + 4, 0], [14.6, 3.4, 9.6], planks(pose.colour));
  stage.box([0, lid + 8.2, 0], [14.6, 0.9, 7], (x) => planks(pose.colour)(x, 0, 0));
  stage.ball([14, 9, 0], [1.4, 2, 3], GOLD);
  stage.box([0, lid, 10], [2.4, 3, 0.8], (x, y) => Math.abs(x) < 0.35 && Math.abs(y) < 0.45 ? DARK : GOLD);
};

const barrel: Model = (stage, { colour }) => {
  for (let y = 3; y <= 30; y++) {
    const radius = 12.5 - (y - 16.5) ** 2 / 65;
    const isHoop = [7, 8, 25, 26].includes(y);
    stage.ball([0, y, 0], [radius, y === 30 ? 0.5 : 2, radius], (x, _y, z) => {
      if (isHoop) return colour;
      return Math.abs((y === 30 ? x * 2.5 : Math.atan2(x, z) * 2) % 1) < 0.16 ? 0x5c3a28 : WOOD;
    });
  }
  stage.ball([0, 15, 12.5], 1.8, GOLD);
};

const tree: Model = (stage, pose) => {
  const sway = bobOf(pose);
  stage.limb([0, 3, 0], [0, 18, 0], 3.6, WOOD, 2.2);
  const crowns: Point[] = [[-8, 21, 1], [8, 22, 0], [0, 21, 7], [0, 23, -7], [-1, 31, 0]];
  for (const [x, y, z] of crowns) {
    stage.ball([x + sway, y, z], 8.5, 0x4fa84a);
    stage.ball([x * 1.3 + sway + 2, y + 2, z + 7.4], 1.6, pose.colour);
  }
};

const potion: Model = (stage, pose) => {
  const level = 0.25 + bobOf(pose) * 0.12;
  stage.ball([0, 13, 0], 11.5, (x, y, z) => {
    if (z > 0 && Math.abs(x) < 0.3 && Math.abs(y + 0.05) < 0.18) return 0xf4e4b8;
    return y < level ? pose.colour : 0xc4e4f0;
  });
  stage.limb([0, 24, 0], [0, 29, 0], 3.8, 0xc4e4f0);
  stage.ball([0, 30.5, 0], [5.4, 1.7, 5.4], WHITE);
  stage.limb([0, 32, 0], [0, 35, 0], 2.9, WOOD);
};

const crystal: Model = (stage, pose) => {
  stage.ball([0, 4, 0], [13, 4, 10], IRON);
  stage.limb([0, 10, -1], [1, 37 + bobOf(pose), -1], 6, pose.colour, 0.8);
  stage.limb([-5, 7, 3], [-12, 23, 5], 4, pose.colour, 0.7);
  stage.limb([6, 7, 2], [12, 19, 5], 3.4, pose.colour, 0.7);
};

const PROPS: [RegExp, Model][] = [
  [/chest|crate|box/i, chest],
  [/barrel|keg|cask/i, barrel],
  [/tree|bush|oak|plant/i, tree],
  [/potion|bottle|flask|vial/i, potion],
  ...ITEMS,
  [/crystal|gem|rock|stone/i, crystal],
];

export function propFor(description: string): Model {
  return PROPS.find(([words]) => words.test(description))?.[1] ?? chest;
}

export function withSpark(model: Model): Model {
  return (stage, pose) => {
    model(stage, pose);
    if (pose.move === "stand") return;
    // A circling spark, so that no two frames of an animation are alike.
    stage.ball([Math.cos(pose.angle) * 19, 22 + Math.sin(pose.angle) * 17, 0], 1.6, 0xfff0a0);
  };
}
