/** The order of a pack's steps, and which of them must share an account. Pure rules. */
import type { Step } from "./steps.ts";

export interface Work {
  step: Step;
  seconds: number;
  slots: number;
  cost: number;
  /** The nodes that it names by their upstream ids, and so shares an account with. */
  sources: string[];
}

/** Longest chain first, and among equals the one with the most work behind it. `works` has each after its inputs. */
export function setPriorities(works: Work[]): void {
  const behind = new Map<string, { chain: number; seconds: number }>();
  for (const { step, seconds, slots } of works.toReversed()) {
    const later = behind.get(step.id) ?? { chain: 0, seconds: 0 };
    const own = { chain: later.chain + seconds, seconds: Math.min(1e6, later.seconds + seconds * slots) };
    step.priority = own.chain + own.seconds / 2e6;
    for (const id of step.after) {
      const { chain = 0, seconds = 0 } = behind.get(id) ?? {};
      behind.set(id, { chain: Math.max(chain, own.chain), seconds: seconds + own.seconds });
    }
  }
}

/**
 * The engine sends a step to the account of its sources. Where a family has several roots, the later ones join the
 * first. `accounts` has the key of each source that exists. Returns the steps whose family is on two already.
 */
export function joinFamilies(works: Work[], accounts: Map<string, string>): Step[] {
  const parents = new Map<string, string>();
  const familyOf = (name: string): string => {
    let root = name;
    for (let next; (next = parents.get(root)) !== undefined;) root = next;
    if (root !== name) parents.set(name, root);
    return root;
  };
  for (const { step: { nodes: [own = "", ...siblings] }, sources } of works) {
    for (const other of [...sources, ...siblings]) {
      if (familyOf(other) !== familyOf(own)) parents.set(familyOf(own), familyOf(other));
    }
  }
  const existing = Map.groupBy(accounts.keys(), familyOf);
  const split: Step[] = [];
  for (const [family, members] of Map.groupBy(works, ({ step }) => familyOf(step.nodes[0] ?? ""))) {
    const anchors = existing.get(family) ?? [];
    if (new Set(anchors.map((name) => accounts.get(name))).size > 1) {
      split.push(...members.filter(({ sources }) => sources.length > 1).map(({ step }) => step));
    }
    const roots = members.filter(({ sources, step }) => sources.length === 0 && step.action === "draw");
    const first = anchors.length > 0 ? undefined : roots.shift()?.step;
    for (const { step } of roots) {
      step.joins = anchors[0] ?? first?.nodes[0];
      if (first) step.after.push(first.id);
    }
    if (first && members.length === 1) continue;
    const whole = {
      name: family,
      seconds: members.reduce((sum, { seconds, slots }) => sum + seconds * slots, 0),
      cost: members.reduce((sum, { cost }) => sum + cost, 0),
    };
    for (const { step, seconds } of members) if (seconds > 0) step.family = whole;
  }
  return split;
}
