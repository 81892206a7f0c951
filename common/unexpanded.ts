/** Variables that a host was meant to fill in and left as they were, such as `${user_config.output_dir}`. */

const BRACED = /\$\{[^{}]*\}|\{\{[^{}]*\}\}/;
/** The shells' forms. They are looked for only where a real value is unlikely to resemble one. */
const BARE = /\$(?:env:)?[A-Z_][A-Z\d_]+|%[A-Za-z_]\w+%/;
const WHOLE = new RegExp(`^(?:${BRACED.source}|${BARE.source})$`);
const IN_PATH = new RegExp(`${BRACED.source}|(?:^|[\\\\/])(?:${BARE.source})(?:$|[\\\\/])`);

export function isVariable(text: string): boolean {
  return WHOLE.test(text);
}

export function holdsVariable(text: string): boolean {
  return isVariable(text) || BRACED.test(text);
}

export function pathHoldsVariable(path: string): boolean {
  return IN_PATH.test(path);
}
