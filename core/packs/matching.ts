/** Which drawing each node has, or is to get. Pure rules, so that a quote and its build agree. */
import { canonicalJson } from "../../common/json.ts";
import { digest } from "../../common/secrets.ts";
import { sumOf } from "../spending/amounts.ts";
import { type Drawing, isUsable, resultName } from "./drawings.ts";
import { type Manifest, mapInputs, type Node, nodeName, renameInput } from "./manifest.ts";
import type { Source } from "./source.ts";

const LOOK_AHEAD = 4;
const TWINS_COMPARED = 16;

export interface Choices {
  only?: string[];
  redo?: string[];
  accept?: string[];
  picks?: Record<string, string | number>;
}

export interface Matches {
  /** Every node's drawing. That of a node in `drafts` has yet to be made. */
  chosen: Map<string, Drawing>;
  drafts: Map<string, "new" | "changed">;
  /** The pack's drawings as they are after renaming, accepting and picking. */
  drawings: Drawing[];
  /** The nodes that this build is about. */
  wanted: Set<string>;
}

function recipeOf(node: Node, { nodes }: Manifest, chosen: Map<string, Drawing>): string {
  const resultOf = (name: string): string => {
    const parent = chosen.get(name);
    return parent ? resultName(parent) : name;
  };
  const fields = mapInputs(node, (text) => renameInput(text, resultOf));
  const copies = node.copies?.map((name) => {
    const { directions, mirror } = nodes.get(name)?.playback ?? {};
    return canonicalJson([resultOf(name), directions?.toSorted(), mirror]);
  });
  return digest(canonicalJson([node.kind, fields, copies?.sort()])).slice(0, 22);
}

function lastUsed(drawings: Drawing[]): Drawing | undefined {
  return drawings.toSorted((a, b) => b.rank - a.rank || b.version - a.version)[0];
}

/** The nodes that these names stand for. A set of icons stands for each, and with `whole` a sprite for its animations. */
function named(
  source: Source,
  { nodes }: Manifest,
  what: string,
  names: string[] = [],
  whole = false,
): Set<string> {
  return new Set([...new Set(names.map(nodeName))].flatMap((name) => {
    const parts = nodes.has(name) && !whole
      ? []
      : [...nodes.keys()].filter((one) => one.startsWith(`${name}.`));
    const found = nodes.get(name)?.entry ? [name, ...parts] : parts;
    if (found.length === 0) {
      source.report([], `${what}: the manifest has no ${JSON.stringify(name.slice(0, 90))}.`);
    }
    return found;
  }));
}

class Matcher {
  readonly chosen: Map<string, Drawing>;
  readonly drafts: Matches["drafts"] = new Map();
  /** By the name that they were recorded under. */
  readonly histories: Map<string, Drawing[]>;
  /** Which node has taken over each history. */
  readonly owners = new Map<string, string>();
  #byRecipe: Map<string, Drawing[]>;
  /** By the first node that they need. */
  #children: Map<string | undefined, Node[]>;

  constructor(private manifest: Manifest, drawings: Drawing[], existing: Map<string, Drawing>) {
    this.chosen = new Map(existing);
    this.#children = Map.groupBy(manifest.nodes.values(), ({ needs }) => needs[0]);
    this.histories = Map.groupBy(drawings, ({ node }) => node);
    const inUse = [...this.histories.keys()].sort().flatMap((name) =>
      lastUsed(this.histories.get(name) ?? []) ?? []
    );
    this.#byRecipe = Map.groupBy(inUse, ({ recipe }) => recipe);
  }

  historyOf(name: string): Drawing[] {
    return (this.owners.get(name) ?? name) === name ? this.histories.get(name) ?? [] : [];
  }

  take(name: string, found: Drawing | undefined): boolean {
    if (!found) return false;
    this.owners.set(found.node, name);
    this.chosen.set(name, found);
    return true;
  }

  /** A drawing whose own node no longer asks for it was renamed. */
  takeRenamed(name: string, recipe: string): boolean {
    const twins = this.#unclaimed(recipe);
    const fits = twins.map((one) => twins.length > 1 ? this.#fit(name, one) : 0);
    return this.take(name, twins[fits.indexOf(Math.max(...fits))]);
  }

  /** How well what was built on a drawing agrees with what the manifest builds on a node, which tells twins apart. */
  #fit(name: string, one: Drawing, depth = 0): number {
    if (depth === LOOK_AHEAD) return 0;
    this.chosen.set(name, one);
    const found = new Set<Drawing>();
    const total = sumOf(this.#children.get(name) ?? [], (child) => {
      const match = this.#unclaimed(recipeOf(child, this.manifest, this.chosen)).find((one) =>
        !found.has(one)
      );
      if (match) found.add(match);
      return match && 1 + this.#fit(child.name, match, depth + 1);
    });
    this.chosen.delete(name);
    return total;
  }

  /** Of two twins, the one with more built on it chooses first. */
  descendants(name: string, depth = 0): number {
    const children = depth < LOOK_AHEAD && this.#children.get(name) || [];
    return sumOf(children, (child) => 1 + this.descendants(child.name, depth + 1));
  }

  #unclaimed(recipe: string): Drawing[] {
    const all = this.#byRecipe.get(recipe) ?? [];
    return all.values().filter(({ node }) => !this.owners.has(node)).take(TWINS_COMPARED).toArray();
  }

  /** Moves each history to its node's name, with the chosen drawing on top. */
  finish(): void {
    const moved = new Set<Drawing>();
    for (const [was, is] of this.owners) {
      for (const one of was === is ? [] : this.histories.get(was) ?? []) {
        moved.add(Object.assign(one, { node: is }));
      }
    }
    const histories = Map.groupBy([...this.histories.values()].flat(), ({ node }) => node);
    for (const [name, one] of this.chosen) {
      const others = (histories.get(name) ?? []).filter((other) => other !== one);
      const highest = (key: "rank" | "version"): number => Math.max(0, ...others.map((other) => other[key]));
      one.rank = Math.max(one.rank, highest("rank") + 1);
      if (
        this.drafts.has(name) || (moved.has(one) && others.some(({ version }) => version === one.version))
      ) {
        one.version = highest("version") + 1;
      }
      if (this.drafts.has(name)) this.drafts.set(name, others.length > 0 ? "changed" : "new");
    }
  }
}

/** `existing` stands for the files and library assets that the manifest names. */
export function matchNodes(
  source: Source,
  manifest: Manifest,
  known: Drawing[],
  existing: Map<string, Drawing>,
  choices: Choices,
): Matches {
  const drawings = known.map((one) => ({ ...one }));
  const matcher = new Matcher(manifest, drawings, existing);
  const { chosen, drafts } = matcher;
  const [redo, accept] = [
    named(source, manifest, "redo", choices.redo),
    named(source, manifest, "accept", choices.accept),
  ];
  const picks = new Map(
    Object.entries(choices.picks ?? {}).flatMap(([name, pick]) =>
      Array.from(named(source, manifest, "picks", [name]), (one) => [one, String(pick).trim().toLowerCase()])
    ),
  );
  const refuse = (what: string, name: string, why: string): void =>
    source.report([], `${what}: ${name} ${why}`);
  for (const name of [...redo, ...accept, ...picks.keys()]) {
    if (existing.has(name)) refuse("redo, accept and picks", name, "is not drawn by the pack.");
    if (redo.has(name) && (accept.has(name) || picks.has(name))) {
      refuse("redo", name, "is in accept or picks too.");
    }
  }
  const hostOf = ({ playback, fields }: Node): string | undefined => {
    const host = playback && chosen.get(String(fields.of));
    return host && resultName(host);
  };

  /** The drawing that `accept` or an earlier version in `picks` makes the node's, whatever it was drawn from. */
  function kept(node: Node, recipe: string): Drawing | undefined {
    const version = /^v(\d+)$/.exec(picks.get(node.name) ?? "")?.[1];
    if (!version && !accept.has(node.name)) return undefined;
    const history = matcher.historyOf(node.name)
      .filter((one) => isUsable(one) && one.kind === node.kind && one.host === hostOf(node));
    const found = lastUsed(history.filter((one) => !version || one.version === Number(version)));
    if (found && !node.needs.some((name) => drafts.has(name))) return Object.assign(found, { recipe });
    const versions = history.map(({ version }) => `v${version}`).sort().join(", ");
    const why = found
      ? "builds on something that is not drawn yet. Build that first."
      : `has ${versions || "no art"} to keep.`;
    refuse(version ? "picks" : "accept", node.name, why);
  }

  function pick(name: string, one: Drawing): void {
    const given = picks.get(name);
    if (given === undefined || /^v\d+$/.test(given)) return;
    const count = one.review?.count ?? Math.max(1, one.assets.length);
    if (drafts.has(name) || !isUsable(one)) {
      refuse("picks", name, "is not drawn yet. Build it, look, then pick.");
    } else if (/^\d+$/.test(given) && Number(given) < count) one.pick = Number(given) || undefined;
    else refuse("picks", name, `takes a candidate from 0 to ${count - 1}, or a version such as v1.`);
  }

  for (const level of manifest.levels) {
    const open = level.filter(({ name }) => !chosen.has(name)).map((node) => ({
      node,
      recipe: recipeOf(node, manifest, chosen),
    }));
    // Nodes take their own drawings first, so that a copy of one is drawn afresh.
    const unmatched = open.filter(({ node, recipe }) => {
      const own = matcher.historyOf(node.name).filter((one) => one.recipe === recipe);
      return !matcher.take(node.name, kept(node, recipe) ?? lastUsed(own));
    });
    unmatched.sort((a, b) => matcher.descendants(b.node.name) - matcher.descendants(a.node.name));
    const missing = new Set(unmatched.filter(({ node, recipe }) => !matcher.takeRenamed(node.name, recipe)));
    for (const entry of open) {
      const { node, node: { name, kind }, recipe } = entry;
      if (missing.has(entry) || redo.has(name)) {
        const id = crypto.randomUUID();
        chosen.set(name, {
          node: name,
          version: 0,
          id,
          kind,
          recipe,
          rank: 0,
          assets: [],
          host: hostOf(node),
        });
        drafts.set(name, "new");
      }
      const one = chosen.get(name);
      if (one) pick(name, one);
    }
  }
  matcher.finish();

  const wanted = choices.only?.length
    ? named(source, manifest, "only", choices.only, true)
    : new Set(chosen.keys());
  for (const name of wanted) for (const parent of manifest.nodes.get(name)?.needs ?? []) wanted.add(parent);
  for (const name of redo) if (!wanted.has(name)) refuse("redo", name, "is left out by only.");
  return { chosen, drafts, drawings, wanted };
}
