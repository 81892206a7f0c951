/** For the demo, the inspection and the benchmark, whose stdout is a terminal and not a transport. */
export function print(text = ""): void {
  // deno-lint-ignore no-console
  console.log(text);
}
