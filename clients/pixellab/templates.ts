/** Animation templates by body. No REST route lists them, and the animals' lists may be incomplete. */
import { HUMANOID } from "./vocabulary.ts";

const GAITS = "walk-4-frames walk-6-frames walk-8-frames running-4-frames running-6-frames running-8-frames";

const TEMPLATES = new Map(Object.entries({
  [HUMANOID]: `backflip breathing-idle cross-punch crouched-walking crouching drinking falling-back-death
    fight-stance-idle-8-frames fireball flying-kick front-flip getting-up high-kick hurricane-kick jumping-1
    jumping-2 lead-jab leg-sweep picking-up pull-heavy-object pushing roundhouse-kick running-4-frames
    running-6-frames running-8-frames running-jump running-slide sad-walk scary-walk surprise-uppercut
    taking-punch throw-object two-footed-jump walk walk-1 walk-2 walking walking-2 walking-3 walking-4 walking-5
    walking-6 walking-7 walking-8 walking-9 walking-10 walking-4-frames walking-6-frames walking-8-frames`,
  bear: `${GAITS} jump stand-on-hind-legs attack-left attack-right jump-attack idle-long idle-resting
    idle-sitting drinking eating going-to-sleep waking-getting-up sitting-down standing-up angry`,
  cat: `${GAITS} slow-run jump idle seated-on-belly-idle sitting sitting-on-belly standing standing-from-belly
    drinking eating licking yawning angry`,
  dog: `${GAITS} fast-walk sneaking idle bark`,
  horse:
    `${GAITS} walk-turn-left walk-turn-right running-turn-left running-turn-right running-headbutt swimming
    attack attack-back hit-left hit-right dying idle-shaking-head rest-idle eat-start eating eat-end start-sleep
    sleep-cycle rest-cycle wake-up lie-down stand-up`,
  lion: `${GAITS} jump attack jump-attack idle idle-sitting drinking eating sitting standing`,
}));

/** Empty for a body that takes none, such as `custom`. */
export function templatesOf(body: string): string[] {
  return TEMPLATES.get(body)?.split(/\s+/) ?? [];
}
