import { fileStem, numberedNames } from "../../store/files/names.ts";
import type { Asset } from "../library/asset.ts";

/** What an asset's files are called unless the caller says. */
export function stemOf({ name, description, kind }: Asset): string {
  return fileStem(name || description || kind);
}

/** Pairs each item with its name. A repeat is numbered from 2, and never takes a name that another has by right. */
export function distinctNames<T>(
  items: T[],
  nameOf: (item: T) => string,
  reserved: string[] = [],
): [string, T][] {
  const given = new Set(items.map(nameOf));
  const taken = new Set(reserved);
  return items.map((item) => {
    const wanted = nameOf(item);
    const names = numberedNames(wanted);
    let name = names.next().value;
    while (taken.has(name) || (name !== wanted && given.has(name))) name = names.next().value;
    taken.add(name);
    return [name, item];
  });
}
