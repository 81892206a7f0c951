import { Buffer } from "node:buffer";
import { timingSafeEqual } from "node:crypto";
import type { Secrets } from "./secrets.ts";

/**
 * One kind of token that we hand out and later take back, with nothing stored. A token of one kind is worth nothing
 * as another. The formats and purposes must not change, as clients keep tokens across upgrades.
 */
export class SignedTokens {
  constructor(private secrets: Secrets, private purpose: string) {}

  /** A signature that travels apart from what it covers, as in a link or a form. */
  signature(...parts: string[]): string {
    return this.secrets.sign(this.purpose, parts.join("\n"));
  }

  isSignature(signature: string, ...parts: string[]): boolean {
    const [given, expected] = [Buffer.from(signature), Buffer.from(this.signature(...parts))];
    return given.length === expected.length && timingSafeEqual(given, expected);
  }

  /** `<body>.<signature>`. What it is `boundTo` is not in it, and must be given again to read it. */
  issue(body: string, ...boundTo: string[]): string {
    return `${body}.${this.signature(body, ...boundTo)}`;
  }

  /** The body of a token from `issue`, or `undefined` for anything else. */
  read(token: string, ...boundTo: string[]): string | undefined {
    const [, body, signature = ""] = /^(.*)\.([\w-]+)$/.exec(token) ?? [];
    return body !== undefined && this.isSignature(signature, body, ...boundTo) ? body : undefined;
  }
}
