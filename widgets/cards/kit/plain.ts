/** The server words its sentences for the model. These rules leave what a person can use. */

/** A tool's or an argument's name, as in `get_object`, `jobId` and `repeat:true`. */
const NAMES_CODE = /\b[a-z]+(?:_[a-z0-9]+)+\b|\b[a-z]{2,}[A-Z][a-z]+|\b\w+:(?:true|false|")/;
const SPEAKS_TO_MODEL =
  /\bthe (?:user|operator)\b|\b(?:call|ask(?:ing)?) again\b|\bwith repeat\b|^(?:Call|Pass|Give|Set|Leave|Correct)\b/i;
/** UUIDs, Studio's ids and our own, with the space before them. */
const RAW_ID =
  / ?\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:[a-z]{3}_)?[0-9a-f]{24}|img_\w{10,})\b/g;

export function withoutIds(text: string): string {
  return text.replace(RAW_ID, (id) => id.startsWith(" ") ? "" : "It");
}

export function forPeople(message: string | undefined): string | undefined {
  const sentences = (message ?? "").split(/(?<=[.!?])\s+/)
    .map(withoutIds)
    .filter((sentence) => !NAMES_CODE.test(sentence) && !SPEAKS_TO_MODEL.test(sentence));
  return sentences.join(" ").trim() || undefined;
}

/** `gifSpeed` or `gif_speed` as "Gif speed", for a name that the cards have no words for. */
export function spelledOut(name: string): string {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[_.]/g, " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}
