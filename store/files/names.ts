const MAX_STEM_LENGTH = 40;
/** Windows keeps these names for devices, whatever extension follows. */
const DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/;

/** Letters and digits of any script, as a name that every file system takes. Symbols alone give their code points. */
export function fileStem(text: string): string {
  const visible = text.normalize("NFKC").toLowerCase().replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  const words = visible.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ??
    visible.match(/\p{So}/gu)?.map((symbol) => `u${symbol.codePointAt(0)?.toString(16)}`) ?? ["image"];
  const stem = [...words.join("-")].slice(0, MAX_STEM_LENGTH).join("").replace(/-$/, "");
  return DEVICE.test(stem) ? `${stem}-file` : stem;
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
