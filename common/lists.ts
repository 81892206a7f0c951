/** For a result's optional field, which is left out rather than given as an empty list. */
export function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}
