/** Letters and digits of any script, short enough for every file system. */
export function fileStem(text: string): string {
  const words = text.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-/, "");
  return [...words].slice(0, 40).join("").replace(/-$/, "") || "image";
}

/** `stem`, `stem-2`, `stem-3` and so on: the names to try, in order, until one is free. */
export function* numberedNames(stem: string): Generator<string, never> {
  yield stem;
  for (let number = 2;; number++) yield `${stem}-${number}`;
}

/** The first of the numbered names that `claim` succeeds in taking. */
export async function claimName(stem: string, claim: (name: string) => Promise<boolean>): Promise<string> {
  const names = numberedNames(stem);
  while (true) {
    const name = names.next().value;
    if (await claim(name)) return name;
  }
}
