/** Variables that a host was meant to fill in and left as they were, such as `${user_config.output_dir}`. */

const BRACED = /\$\{[^{}]*\}|\{\{[^{}]*\}\}/;
/** The shells' forms. They are looked for only where a real value is unlikely to resemble one. */
const BARE = /\$(?:env:)?[A-Z_][A-Z\d_]+|%[A-Za-z_]\w+%/;
const WHOLE = new RegExp(`^(?:${BRACED.source}|${BARE.source})$`);
/** In any letter case, as Windows takes them: unlike a secret, a folder is hardly ever named `$home`. */
const FOLDER = /(?:^|[\\/])(?:\$(?:env:)?[a-z_]\w*|%[a-z_]\w*%)(?:$|[\\/])/i;

export function isVariable(text: string): boolean {
  return WHOLE.test(text);
}

export function holdsVariable(text: string): boolean {
  return isVariable(text) || BRACED.test(text);
}

export function pathHoldsVariable(path: string): boolean {
  return BRACED.test(path) || FOLDER.test(path);
}
