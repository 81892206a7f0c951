/** Animation templates by body, each with its number of frames. */

const withFrames = (frames: number, ids: string): [string, number][] =>
  ids.split(/\s+/).map((id) => [id, frames]);

const quadruped = (ids: string): Map<string, number> =>
  new Map([
    ...[4, 6, 8].flatMap((frames) => withFrames(frames, `walk-${frames}-frames running-${frames}-frames`)),
    ...withFrames(8, ids),
  ]);

export const TEMPLATES = new Map([
  [
    "mannequin",
    new Map([
      ...withFrames(3, "lead-jab"),
      ...withFrames(4, "breathing-idle hurricane-kick running-4-frames walking-2 walking-4-frames walking-5"),
      ...withFrames(5, "crouching getting-up picking-up"),
      ...withFrames(
        6,
        `cross-punch crouched-walking drinking fireball flying-kick front-flip pull-heavy-object pushing
        running-6-frames running-slide taking-punch walk walk-1 walk-2 walking walking-3 walking-4 walking-6
        walking-6-frames walking-7 walking-8 walking-9 walking-10`,
      ),
      ...withFrames(
        7,
        "falling-back-death high-kick leg-sweep roundhouse-kick surprise-uppercut throw-object two-footed-jump",
      ),
      ...withFrames(
        8,
        "fight-stance-idle-8-frames jumping-2 running-8-frames running-jump sad-walk scary-walk walking-8-frames",
      ),
      ...withFrames(9, "jumping-1"),
      ...withFrames(10, "backflip"),
    ]),
  ],
  ["dog", quadruped("fast-walk sneaking idle bark")],
  [
    "cat",
    quadruped(`slow-run jump idle seated-on-belly-idle sitting sitting-on-belly standing standing-from-belly
      drinking eating licking yawning angry`),
  ],
  [
    "horse",
    quadruped(`walk-turn-left walk-turn-right running-turn-left running-turn-right running-headbutt swimming
      attack attack-back hit-left hit-right dying idle-shaking-head rest-idle eat-start eating eat-end
      start-sleep sleep-cycle rest-cycle wake-up lie-down stand-up`),
  ],
  [
    "bear",
    quadruped(
      `jump stand-on-hind-legs attack-left attack-right jump-attack idle-long idle-resting idle-sitting
      drinking eating going-to-sleep waking-getting-up sitting-down standing-up angry`,
    ),
  ],
  ["lion", quadruped("jump attack jump-attack idle idle-sitting drinking eating sitting standing")],
]);
