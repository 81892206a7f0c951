/** From a manifest's data to its nodes, each after those that it builds on. */
import { z } from "zod";
import { isRecord } from "../../common/json.ts";
import { fileStem } from "../../store/files/names.ts";
import { STILL } from "../export/clips.ts";
import { assetReference } from "../library/resolver.ts";
import { checkFields, mappingAt } from "./fields.ts";
import { header, MAX_NODES, NAME, NAME_RULE, playback } from "./format.ts";
import { ASSET, ENTRIES, type Entry, FILE, KINDS } from "./kinds.ts";
import { type Fields, type PackStyle, packStyle } from "./node_kind.ts";
import type { Path, Source } from "./source.ts";

const IMAGE_FILE = /\.(png|jpe?g|webp|gif|bmp|tiff?|heic)$/i;

/** One thing that is drawn, or that exists already. */
export const node = z.object({
  /** `hero`, `hero.walk` or `items.sword`, in lower case. A file or id that is only an input goes by itself. */
  name: z.string(),
  kind: z.string(),
  /** Its entry of `assets`, and its animation or item there, as the manifest spells them. */
  entry: z.string().optional(),
  part: z.string().optional(),
  /** With the defaults and the style. An input is a node's name, with any `:<part>`. */
  fields: z.record(z.string(), z.unknown()),
  needs: z.array(z.string()),
  /** The animations of another node that its result has copies of. */
  copies: z.array(z.string()).optional(),
  /** Only an animation has it. */
  playback: playback.optional(),
  path: z.array(z.union([z.string(), z.number()])),
  /** It has a mistake that leaves nothing to check. */
  isBroken: z.boolean().optional(),
});

export type Node = z.infer<typeof node>;

export interface Manifest {
  name: string;
  /** By level: each needs only nodes of the levels before. */
  levels: Node[][];
  nodes: Map<string, Node>;
}

export function nodeName(text: string): string {
  return text.trim().normalize("NFC").toLowerCase();
}

/** The fields, with each input's node replaced by what `replace` gives. */
export function mapInputs(
  { kind, fields }: Pick<Node, "kind" | "fields">,
  replace: (text: string, key: string) => string,
): Fields {
  const mapped = { ...fields };
  for (const key of KINDS.get(kind)?.inputs ?? []) {
    const map = (value: unknown): unknown => {
      if (typeof value === "string") return replace(value, key);
      if (Array.isArray(value)) return value.map(map);
      if (!isRecord(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, map(inner)]));
    };
    if (fields[key] !== undefined) mapped[key] = map(fields[key]);
  }
  return mapped;
}

/** Replaces the name in `<name>` or `<name>:<part>`. */
export function renameInput(text: string, rename: (name: string) => string): string {
  return text.replace(/^[^:]*/, rename);
}

/** The entries of a mapping whose keys become names of files, which must differ on every system. */
function namedEntries(source: Source, path: Path, value: unknown): [string, unknown][] {
  if (!isRecord(value)) return Object.entries(mappingAt(source, path, value));
  const stems = new Map<string, string>();
  return Object.entries(value).flatMap(([key, inner]): [string, unknown][] => {
    const name = key.trim().normalize("NFC");
    const twin = stems.get(fileStem(name));
    stems.set(fileStem(name), name);
    if (!NAME.test(name)) source.report([...path, key], `the name ${NAME_RULE}.`);
    else if (twin) source.report([...path, key], `would share its files with ${twin}. Rename one.`);
    else return [[name, inner]];
    return [];
  });
}

function animationsOf(source: Source, host: Node, kind: Entry, given: unknown): Node[] {
  const within = [...host.path, "animations"];
  return namedEntries(source, within, given).map(([part, value]) => {
    const path = [...within, part];
    if (fileStem(part) === STILL) {
      source.report(path, "is what the rotations are called. Choose another name.");
    }
    const mapping = mappingAt(source, path, value);
    const shown = Object.fromEntries(
      Object.entries(mapping).filter(([key]) => Object.hasOwn(playback.shape, key)),
    );
    const fields = checkFields(source, path, kind.fields, mapping, Object.keys(playback.shape));
    return {
      ...{
        name: `${host.name}.${nodeName(part)}`,
        kind: kind.name,
        entry: host.entry,
        part,
        path,
        needs: [],
      },
      fields: { ...fields, of: host.name },
      playback: checkFields(source, path, playback, shown) ?? {},
      isBroken: !fields,
    };
  });
}

function itemsOf(source: Source, whole: Node, list: string): Node[] {
  const within = [...whole.path, list];
  return namedEntries(source, within, whole.fields[list]).map(([part, description]) => ({
    ...whole,
    name: `${whole.name}.${nodeName(part)}`,
    part,
    path: [...within, part],
    fields: { ...whole.fields, [list]: description },
    needs: [],
  }));
}

function nodesOf(source: Source, entry: string, value: unknown, style: PackStyle): Node[] {
  const path = ["assets", entry];
  const mapping = mappingAt(source, path, value);
  const kind = typeof mapping.kind === "string" ? ENTRIES.get(nodeName(mapping.kind)) : undefined;
  const whole: Node = { name: nodeName(entry), kind: kind?.name ?? "", entry, path, fields: {}, needs: [] };
  if (!kind) {
    source.report([...path, "kind"], `must be one of ${[...ENTRIES.keys()].join(", ")}.`);
    return [{ ...whole, isBroken: true }];
  }
  let fields = checkFields(
    source,
    path,
    kind.fields,
    mapping,
    kind.animation ? ["kind", "animations"] : ["kind"],
  );
  if (fields && kind.complete) {
    // The picture that sets the style cannot be drawn in it.
    const isModel = style.image && nodeName(style.image).split(/[.:]/)[0] === whole.name;
    const completed = kind.complete(fields, isModel ? { ...style, image: undefined } : style);
    fields = checkFields(source, path, kind.fields, completed);
  }
  Object.assign(whole, { fields: fields ?? {}, isBroken: !fields });
  if (kind.list && fields?.[kind.list]) return itemsOf(source, whole, kind.list);
  return [whole, ...kind.animation ? animationsOf(source, whole, kind.animation, mapping.animations) : []];
}

/** Finds what each input names, and adds a node for each file and library id. */
function linkInputs(source: Source, nodes: Map<string, Node>, user: Node): void {
  user.fields = mapInputs(user, (text, key) => {
    const path = KINDS.get(user.kind)?.list && user.part
      ? [...user.path.slice(0, 2), key]
      : [...user.path, key];
    const reference = assetReference(text);
    const [first = "", ...part] = text.split(":");
    let name = reference?.id ?? nodeName(first);
    if (!nodes.get(name)?.entry && IMAGE_FILE.test(text) && part.length === 0) {
      name = `file ${text}`;
      nodes.set(name, nodes.get(name) ?? { name, kind: FILE, fields: { path: text }, needs: [], path });
    } else if (reference && !nodes.has(name)) {
      nodes.set(name, { name, kind: ASSET, fields: { id: name }, needs: [], path });
    }
    const target = nodes.get(name);
    if (target && !target.playback) user.needs.push(name);
    else {
      user.isBroken = true;
      const choices =
        "an asset of this pack (an icon as <set>.<icon>), a library id, or an image file in the project";
      source.report(path, `${JSON.stringify(text.slice(0, 60))} is not ${choices}.`);
    }
    return [name, reference ? reference.part : part.join(":").trim()].filter(Boolean).join(":");
  });
}

/** `levels` has each node after its inputs, so a copy of a copy finds the animations too. */
function linkCopies(nodes: Map<string, Node>, levels: Node[][]): boolean {
  const animations = Map.groupBy(
    nodes.values().filter(({ playback }) => playback),
    ({ fields }) => fields.of,
  );
  let isLinked = false;
  for (const one of levels.flat().filter(({ isBroken }) => !isBroken)) {
    const original = nodes.get(KINDS.get(one.kind)?.copiesAnimationsOf?.(one.fields) ?? "");
    one.copies = original &&
      (original.copies ?? animations.get(original.name)?.map(({ name }) => name).sort());
    one.needs.push(...one.copies ?? []);
    isLinked ||= one.copies !== undefined;
  }
  return isLinked;
}

/** A cycle is reported and cut, so that what hangs on it is still checked. */
function inLevels(source: Source, nodes: Map<string, Node>): Node[][] {
  const depths = new Map<Node, number>();
  const levels: Node[][] = [];
  const trail = new Set<Node>();
  const depthOf = (one: Node): number => {
    const known = depths.get(one);
    if (known !== undefined) return known;
    trail.add(one);
    let depth = 0;
    for (const parent of one.needs.flatMap((name) => nodes.get(name) ?? [])) {
      if (!trail.has(parent)) {
        depth = Math.max(depth, depthOf(parent) + 1);
        continue;
      }
      const cycle = [...trail].slice([...trail].indexOf(parent)).map(({ name }) => name);
      const shown = [...cycle.slice(0, 10), ...cycle.length > 10 ? ["…"] : [], parent.name].join(" -> ");
      source.report(parent.path, `builds on itself, in a cycle: ${shown}. Remove one of these links.`);
      one.isBroken = true;
    }
    trail.delete(one);
    depths.set(one, depth);
    (levels[depth] ??= []).push(one);
    return depth;
  };
  for (const one of nodes.values()) depthOf(one);
  return levels.map((level) => level.sort((a, b) => a.name < b.name ? -1 : 1));
}

/** Mistakes are reported to `source`, and only one that leaves nothing to go on is thrown. */
export function readManifest(source: Source): Manifest {
  const top = isRecord(source.data) ? mappingAt(source, [], source.data) : {};
  const name = checkFields(source, [], header, top, ["style", "assets"])?.name ?? "";
  const style = checkFields(source, ["style"], packStyle, mappingAt(source, ["style"], top.style)) ?? {};
  if (!top.assets) source.report(["assets"], "is needed. Call build_pack with no arguments for the format.");
  const nodes = new Map<string, Node>();
  const checkCount = (count: number): void => {
    if (count <= MAX_NODES) return;
    source.report(["assets"], `a pack holds at most ${MAX_NODES} assets, animations and icons. Split it.`);
    source.refuseMistakes();
  };
  checkCount(isRecord(top.assets) ? Object.keys(top.assets).length : 0);
  for (const [entry, value] of namedEntries(source, ["assets"], top.assets)) {
    for (const one of nodesOf(source, entry, value, style)) nodes.set(one.name, one);
    checkCount(nodes.size);
  }
  for (const one of [...nodes.values()]) linkInputs(source, nodes, one);
  checkCount(nodes.size);
  const levels = inLevels(source, nodes);
  return { name, nodes, levels: linkCopies(nodes, levels) ? inLevels(source, nodes) : levels };
}
